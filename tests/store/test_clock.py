from hardwon.store import clock
from hardwon.store.filing import open_project, rename_project


def test_the_later_act_wins_after_the_clock_is_set_back(store, monkeypatch):
    with monkeypatch.context() as fast:
        fast.setattr(clock, "now", lambda: "2099-01-01T00:00:00.000Z")
        key = open_project(store, "shop")
    rename_project(store, "shop", "market")
    assert store.records.projects().name(key) == "market"
