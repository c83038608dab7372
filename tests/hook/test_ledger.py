"""Each thing once a conversation, within one budget."""

import os
import time

from hardwon.hook import ledger
from hardwon.hook.ledger import Ledger
from hardwon.hook.wording import Item
from hardwon.text.plain import count_tokens


def item(name, words=1, **fields):
    return Item(name, f"- {f'{name} ' * words}".strip(), **fields)


def teller(home, budget=3000):
    conversation = Ledger(str(home), "codex", "one")
    return lambda moment, *items: conversation.tell(moment, "shop", list(items), budget)


def test_what_one_moment_told_or_covered_no_other_tells(home):
    tell = teller(home)
    assert "alpha" in tell("brief", item("alpha", covers=["beta"]))
    later = tell("prompt", item("alpha"), item("beta"), item("gamma"))
    assert [name in later for name in ("alpha", "beta", "gamma")] == [False, False, True]
    assert not tell("file", item("gamma"))


def test_a_trap_in_the_brief_does_not_keep_back_its_fix(home):
    tell = teller(home)
    assert tell("brief", item("case"))
    assert tell("failure", item("case"))
    assert not tell("failure", item("case"))


def test_all_moments_share_the_budget_and_its_last_part_is_for_fixes(home):
    tell = teller(home, budget=500)
    texts = [tell("brief", item("first", 100), item("second", 400))]
    assert "first" in texts[0] and "second" not in texts[0]
    texts += [tell(moment, item(f"{moment}{n}", 10)) for moment in ("prompt", "file", "failure") for n in range(9)]
    assert texts[1] and not texts[9] and not texts[18] and texts[19] and not texts[-1]
    assert 450 < sum(map(count_tokens, texts)) <= 500


def test_a_compaction_renews_the_budget_unless_it_is_the_same_one_reported_twice(home, monkeypatch):
    conversation, tell = Ledger(str(home), "codex", "one"), teller(home, budget=200)
    for _ in range(2):
        assert tell("prompt", item("alpha", 60))
        conversation.lose_context()
        assert tell("prompt", item("alpha", 60))
        conversation.lose_context()
        assert not tell("prompt", item("alpha", 60))
        later = time.time() + 60
        monkeypatch.setattr(time, "time", lambda later=later: later)
        conversation.lose_context()
        monkeypatch.setattr(time, "time", lambda later=later: later + 60)


def test_of_two_hooks_that_both_found_a_thing_untold_only_one_tells_it(home, monkeypatch):
    first, second = Ledger(str(home), "codex", "one"), Ledger(str(home), "codex", "one")
    append, told = second._append, []

    def overtaken(entry):
        told.append(first.tell("prompt", "shop", [item("alpha")], 3000))
        return append(entry)

    monkeypatch.setattr(second, "_append", overtaken)
    assert not second.tell("prompt", "shop", [item("alpha")], 3000)
    assert "alpha" in told[0]


def test_a_torn_line_spoils_no_other_and_old_ledgers_go(home):
    tell = teller(home)
    tell("prompt", item("alpha"))
    (path,) = ledger.paths(str(home))
    with open(path, "a", encoding="utf-8") as file:
        file.write('\n[]\n{"moment": "prompt", "ite')
    assert tell("prompt", item("beta"))
    assert not tell("prompt", item("alpha"), item("beta"))
    ledger.forget_old(str(home))
    assert ledger.paths(str(home))
    os.utime(path, (0, 0))
    ledger.forget_old(str(home))
    assert not ledger.paths(str(home))
