from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.archive.chunker import MAX_CALLS, MAX_TOKENS, Chunker
from hardwon.text.plain import count_tokens
from hardwon.types.turns import Position, Turn


def turns(*said):
    return [Turn(f"t{at}", role, text, "", at + 1, resume=Position(line=at)) for at, (role, text) in enumerate(said)]


def chunk_all(history):
    chunker = Chunker()
    return [chunk for turn in history for chunk in chunker.feed(turn)] + chunker.flush()


def test_a_message_takes_the_tool_turns_that_follow_it():
    first, second = chunk_all(
        turns(("tool", "x"), ("user", "Go."), ("agent", "Running."), ("tool", "a"), ("tool", "b"))
    )
    assert (first.text, first.calls, first.before) == ("Go.", (), None)
    assert [call.text for call in second.calls] == ["a", "b"]
    assert second.before == first.turn


def test_a_chunk_stays_open_until_the_next_message_or_the_end():
    chunker = Chunker()
    assert [chunker.feed(turn) for turn in turns(("user", "Go."), ("tool", "a"))] == [[], []]
    assert len(chunker.flush()) == 1
    assert chunker.flush() == []


def test_recalled_and_blank_turns_are_neither_chunks_nor_context():
    chunks = chunk_all(turns(("agent", "Which one?"), ("recalled", "Always use tabs."), ("user", " "), ("user", "A.")))
    assert [chunk.text for chunk in chunks] == ["Which one?", "A."]
    assert chunks[1].before == chunks[0].turn


def test_a_long_silence_holds_only_the_latest_calls():
    (chunk,) = chunk_all(turns(("agent", "Working."), *[("tool", str(n)) for n in range(500)]))
    assert len(chunk.calls) == MAX_CALLS
    assert chunk.calls[-1].text == "499"


def test_a_long_message_is_cut_between_paragraphs():
    paragraph = "A sentence of some length. " * 30 + "The end.\n\n"
    chunks = chunk_all(turns(("agent", paragraph * 14), ("tool", "a")))
    assert len({chunk.id for chunk in chunks}) == len(chunks) == 3
    assert all(chunk.text.endswith("The end.\n\n") for chunk in chunks)
    assert [len(chunk.calls) for chunk in chunks] == [0, 0, 1]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text("ab .\n語。🙂", min_size=1, max_size=12), st.integers(1, 3000))
def test_the_parts_cover_any_message_within_the_limit(piece, times):
    text = "x" + piece * times
    chunks = chunk_all(turns(("user", text)))
    assert "".join(chunk.text for chunk in chunks) == text
    assert all(0 < count_tokens(chunk.text) <= MAX_TOKENS for chunk in chunks)


def test_reading_on_from_the_resume_point_builds_the_same_chunks():
    history = turns(("user", "A"), ("agent", "B"), ("tool", "1"), ("agent", "C"), ("tool", "2"), ("user", "D"))
    for cut in range(len(history) + 1):
        chunker = Chunker()
        decided = {chunk.id: chunk for turn in history[:cut] for chunk in chunker.feed(turn)}
        for chunk in chunk_all(history[(chunker.resume or Position()).line :]):
            decided.setdefault(chunk.id, chunk)
        assert list(decided.values()) == chunk_all(history)
