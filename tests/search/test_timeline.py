from datetime import UTC, datetime

import pytest
from support.history import RULE, learn, said
from support.transcripts import ClaudeCode, Codex

from hardwon import Memory
from hardwon.errors import HardwonError
from hardwon.search.timeline import recent, timeline_text

ROUNDING = "Totals are a cent off on some invoices, please round them half up."
WHY = "`totals.py` now rounds each line before summing, because the tax office compares line amounts."


def on(day, name=None, agent=ClaudeCode, **options):
    return agent(name or f"day{day}", datetime(2026, 3, day, 9, tzinfo=UTC), **options)


def requests(store, **options):
    return [each.request for each in recent(store, **options).conversations]


def test_recent_says_where_conversations_left_off(store, mem, tmp_path):
    newest = said("newest", "Carry on with the export.", month=9)
    learn(store, tmp_path, said("oldest", RULE, month=1), newest, said("sub", "A task.", month=11, subagent=True))
    first, second = mem.json("recent")["conversations"]
    assert (first["asked"], first["answered"], second["asked"]) == ("Carry on with the export.", "Understood.", RULE)
    assert f"claude --resume {newest.id}" in mem("recent", "-k", 1).stdout
    assert "Carry on with the export." in mem("show", first["id"]).stdout


def test_a_conversation_tells_what_was_asked_what_changed_and_how_it_ended(store, tmp_path):
    talk = on(2).user("hi").agent("Hello.").user(ROUNDING).edit("/home/dev/shop/src/totals.py", "a", "b")
    learn(store, tmp_path, talk.edit("/tmp/scratch.py", "a", "b").user("thanks").agent("All tests pass."))
    lines = timeline_text(recent(store)).splitlines()
    assert lines[1:] == [f"Asked: {ROUNDING}", "Changed: src/totals.py", "You: thanks", "Agent: All tests pass."]


def test_both_days_count_and_a_long_conversation_tells_only_of_them(store, tmp_path):
    long = on(2).user("Add a CSV export to the invoices page.").edit("/home/dev/shop/csv.py", "a", "b")
    long.user(ROUNDING, timestamp="2026-03-09T09:00:00.000Z")
    learn(store, tmp_path, long, on(5).user("Upgrade the payment client to version 12.").agent("Done."))
    assert requests(store, since="2026-03-05", until="2026-03-05") == ["Upgrade the payment client to version 12."]
    [later] = recent(store, since="2026-03-06").conversations
    assert (later.request, later.changed) == (ROUNDING, [])
    assert requests(store, since="2026-03-03", until="2026-03-04") == []


def test_a_file_s_history_gives_the_request_and_the_reason(store, tmp_path):
    talk = on(2).user("Add a CSV export to the invoices page.").agent("Done.").user(ROUNDING).agent("Shall I?")
    talk.user("yes").agent("Editing now.").edit("/home/dev/shop/src/totals.py", "a", "b").agent(f"Fixed.\n\n- {WHY}")
    learn(store, tmp_path, talk.user("Now rename the export button to Download.").agent("Renamed."))
    [found] = recent(store, file="src/totals.py").conversations
    assert (found.request, found.reason) == (ROUNDING, WHY)


def test_a_file_is_the_same_in_every_clone_and_worktree_and_no_other_is(store, tmp_path):
    def edit(day, path, **options):
        return on(day, **options).user(f"Work of day {day}.").edit(path, "a", "b").agent("Done.")

    refused = on(9).user("Try.").tool("Edit", {"file_path": "/home/dev/shop/README.md"}, "String not found", error=True)
    learn(
        store,
        tmp_path,
        edit(1, "/home/dev/shop/README.md"),
        edit(2, "/home/dev/shop/.claude/worktrees/fix/README.md"),
        edit(3, "c:\\src\\shop-2\\README.md", cwd="C:\\src\\shop-2"),
        edit(4, "README.md", agent=Codex),
        edit(5, "README.md", agent=Codex, cwd="/home/dev/shop/docs"),
        edit(6, "/home/dev/notes/README.md"),
        on(8).user("Read it.").read("/home/dev/shop/README.md", "Shop"),
        refused,
    )
    for spelling in ("README.md", "./README.md", "/home/dev/shop/README.md"):
        assert requests(store, file=spelling, k=9) == [f"Work of day {day}." for day in (4, 3, 2, 1)]
    assert requests(store, file="docs/") == requests(store, file="docs/README.md") == ["Work of day 5."]
    assert requests(store, file="README.md", until="2026-03-01") == ["Work of day 1."]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"since": "May"}, "no day"),
        ({"since": "2026-03-02", "until": "2026-03-01"}, "Swap"),
        ({"file": " "}, "empty"),
        ({"k": 0}, "at least 1"),
    ],
)
def test_a_bad_option_is_named(store, options, cause):
    with pytest.raises(HardwonError, match=cause):
        recent(store, **options)


def test_memory_has_the_same_timeline_and_handover(store, tmp_path):
    learn(store, tmp_path, on(2).user(ROUNDING).edit("/home/dev/shop/totals.py", "a", "b"), on(3).user(RULE))
    with Memory(store.home) as memory:
        assert [each.request for each in memory.recent(file="totals.py").conversations] == [ROUNDING]
        assert RULE in memory.handover("shop").text
