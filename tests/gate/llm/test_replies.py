import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.model_server import NO, yes

from hardwon.gate.llm.prompts import defuse
from hardwon.gate.llm.replies import Reply, parse_reply, render_reply, within
from hardwon.text.plain import count_tokens

quick = settings(derandomize=True, max_examples=100, deadline=None)
TAGS = [f"<{slash}{name}>" for name in ("check", "quote", "update", "next", "think") for slash in ("", "/")]
tag_soup = st.lists(st.sampled_from([*TAGS, "yes", "no", "end", "a b", "\n", "<", "é"]), max_size=14).map("".join)


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        (NO, Reply(False)),
        (yes("q", "m", "end"), Reply(True, ("q",), "m", True)),
        (f"<think>not <check>yes</check></think>\n{NO}", Reply(False)),
        (f"```xml\n{NO}\n```", Reply(False)),
        ("<CHECK> No </CHECK>\n<update>thrown away</update>\n<next>END</next>", Reply(False, end=True)),
        (
            "<check>yes</check><update>m</update><quote>a</quote><quote>b</quote><next>continue</next>",
            Reply(True, ("a", "b"), "m"),
        ),
    ],
)
def test_well_formed_replies_parse(text, reply):
    assert parse_reply(text) == reply


@pytest.mark.parametrize(
    "text",
    [
        "",
        "No, there is no evidence.",
        "<check>no</check>",
        "<check>maybe</check><next>continue</next>",
        "<check>no</check><next>later</next>",
        "<check>yes</check><update>no quote</update><next>continue</next>",
        "<check>yes</check><quote>no memory</quote><next>continue</next>",
        "<check>yes</check><quote>q</quote><update>cut off at the limi",
        NO + yes("both"),
        NO + " Actually, on reflection, yes.",
    ],
)
def test_anything_else_does_not(text):
    assert parse_reply(text) is None


@quick
@given(tag_soup)
def test_an_open_gate_always_has_a_quote_and_a_memory(text):
    reply = parse_reply(f"<check>yes</check>{text}<next>end</next>")
    assert reply is None or not reply.update or (reply.quotes and reply.memory)


@quick
@given(tag_soup.map(str.strip).filter(bool), st.booleans())
def test_a_training_target_parses_whatever_it_quotes(text, end):
    assert parse_reply(render_reply(Reply(True, (text,), text, end))) == Reply(True, (defuse(text),), defuse(text), end)


def test_a_full_memory_loses_its_oldest_lines():
    assert within("- the oldest line\n- middle\n- newest", 5) == "- middle\n- newest"


@quick
@given(st.text("ab \n語", max_size=400), st.integers(8, 60))
def test_a_memory_never_passes_its_size(memory, tokens):
    assert count_tokens(within(memory, tokens)) <= tokens
