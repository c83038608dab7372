import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.brief.curate.names import unsupported

EVIDENCE = (
    "Push with `git push --force-with-lease`, then see docs/release.md at https://wiki.example.com/shop. 先跑make fmt吧"
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Use `git push --force`.", "git push --force"),
        ("Push with --force.", "--force"),
        ("Push with `git push --Force-with-lease`.", "git push --Force-with-lease"),
        ("See docs/deploy.md.", "docs/deploy.md"),
        ("Read ~/.ssh/config first.", "~/.ssh/config"),
        ("Keep it in secrets/prod.", "secrets"),
        ("See https://wiki.example.com.other.net/shop.", "https://wiki.example.com.other.net/shop"),
        ("See `https://wiki.example`.", "https://wiki.example"),
        ("Mail ops@example.com.", "ops@example.com"),
        ("Connect to 10.0.0.7.", "10.0.0.7"),
        ("Set DEBUG=1.", "DEBUG=1"),
        ("Then run git rebase.", "git rebase"),
        ("Publish it with npm.", "npm"),
    ],
)
def test_a_name_that_the_evidence_lacks_is_found(text, name):
    assert unsupported(text, EVIDENCE) == name


@pytest.mark.parametrize(
    "text",
    [
        "Use `git  push --force-with-lease` (e.g. after a rebase) and/or ask.",
        "See `release.md`, in docs/, or https://wiki.example.com/shop.",
        "提交前先跑`make fmt`。",
        "The git hooks want a `lease`.",
        "CI/CD is slow - don't wait; it's well-known.",
    ],
)
def test_plain_words_and_names_of_the_evidence_pass(text):
    assert unsupported(text, EVIDENCE) == ""


@given(st.lists(st.sampled_from(["`make a`", "src/a.py", "--all", "run", "git", "x=1", "and", "ü", "(", "`"])))
def test_a_text_supports_itself(words):
    assert unsupported(" ".join(words), " ".join(words)) == ""
