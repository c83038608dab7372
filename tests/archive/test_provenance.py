from support.history import DECISION, RULE, learn, said, working_day


def node_saying(mem, text, level):
    return next(node for node in mem.lines("export", "--level", level) if text in node["text"])


def test_show_follows_the_chain_down_to_file_and_line(store, mem, tmp_path):
    learn(store, tmp_path, working_day())
    evidence = node_saying(mem, DECISION, "L0")
    shown = mem("show", node_saying(mem, "Redis", "L2")["id"][:8]).stdout
    assert shown.index("L2 brief") < shown.index("L1 memory") < shown.index("L0 evidence")
    assert f"{evidence['source']['path']}:{evidence['source']['line']}" in shown
    around = mem.json("show", evidence["id"], "--around", 1)["around"]
    assert [(turn["text"], turn["is_source"]) for turn in around] == [
        ("It runs now.", False),
        (DECISION, True),
        ("Okay.", False),
    ]
    assert "No node has the id" in mem("show", "%' OR 1=1", ok=1).stderr


def test_why_gives_the_reason_for_a_yes_and_a_no(store, mem, tmp_path):
    learn(store, tmp_path, working_day())
    (yes,) = mem.json("why", node_saying(mem, RULE, "L0")["id"])["decisions"]
    (no,) = mem.json("why", node_saying(mem, "Let me have a look.", "T")["id"])["decisions"]
    assert (yes["accepted"], no["accepted"]) == (True, False)
    assert yes["reason"] != no["reason"]
    assert (
        f"Not kept by the extractive gate: {no['reason']}" in mem("why", node_saying(mem, "Let me", "T")["id"]).stdout
    )


def test_stats_hold_the_update_rate(store, mem, tmp_path):
    assert mem.json("stats")["chunks"] == 0
    report = learn(store, tmp_path, working_day())
    assert f"Update rate {report.update_rate:.2f}" in mem("stats").stdout
    stats = mem.json("stats", "--project", "shop")
    assert (stats["accepted"], stats["nodes"]["case"], stats["days"][0]["name"]) == (2, 1, "2026-03-02")
    assert stats["pending"]["vectors"] == mem.json("embed")["embedded"] > 0
    assert mem.json("stats")["pending"] == {"lexical": 0, "vectors": 0}


def test_export_filters_by_level_and_project(store, mem, tmp_path):
    learn(store, tmp_path, working_day())
    learn(store, tmp_path, said("other", RULE), project="blog")
    assert {node["level"] for node in mem.lines("export")} == {"T", "L0", "L1", "L2"}
    assert [(n["project"], n["text"]) for n in mem.lines("export", "--level", "l0", "-p", "blog")] == [("blog", RULE)]
    assert 'no level "L9"' in mem("export", "--level", "L9", ok=1).stderr
