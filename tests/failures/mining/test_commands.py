import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.failures.mining.purposes import RULES, Purpose, purpose_of
from hardwon.failures.mining.scope import scope_of
from hardwon.failures.symptoms import KINDS, describe
from hardwon.text.shell import jobs_of


@given(
    st.lists(st.sampled_from([*"'\"\\|&;()<>$#\n =", "<<EOF", "EOF", "sudo", "-k", "git", "uv run", "a/"])).map("".join)
)
def test_any_text_can_be_read_as_a_command(text):
    for job in jobs_of(text):
        assert purpose_of(job) in Purpose
        assert scope_of(job).flags <= set(job.arguments)


@pytest.mark.parametrize(
    ("purpose", "command"),
    [
        *((purpose, example) for purpose, _, example in RULES),
        (Purpose.CHANGE, "echo PORT=1 >> .env"),
        (Purpose.LOOK, "echo done > run.log"),
        (Purpose.CHANGE, "git config user.name Ada"),
        (Purpose.CHANGE, "python -c \"open('a', 'w').write('')\""),
        (Purpose.CHANGE, "terraform init -upgrade"),
        (Purpose.CHANGE, "sudo systemctl daemon-reload"),
        (Purpose.CHANGE, "npm run lint:fix"),
        (Purpose.CHANGE, "pip install pytest"),
        (Purpose.CHECK, "terraform plan"),
        (Purpose.RUN, "./deploy.sh staging"),
    ],
)
def test_a_job_is_known_by_its_purpose(purpose, command):
    assert purpose_of(jobs_of(command)[0]) is purpose


@pytest.mark.parametrize(("pattern", "words", "example"), KINDS)
def test_each_kind_of_error_is_put_in_plain_words(pattern, words, example):
    assert re.search(pattern, example.lower())
    assert words in describe(example)
