from hardwon.brief.applies import applies_to
from hardwon.types.points import Applies


def test_a_sentence_applies_to_the_files_commands_and_identifiers_that_it_names():
    text = "After editing api/schema.sql or setup.cfg, run `CI=1 make db migrate --all`, or `os.path`, maxRetries fail."
    assert applies_to(text) == Applies(("api/schema.sql", "setup.cfg"), ("make db migrate",), ("os.path", "maxRetries"))


def test_prose_and_addresses_name_no_file():
    assert applies_to("Use and/or, e.g. as at https://example.com/a/b.html, in v1.2.") == Applies()
