import json
import random

import pytest
import pytrec_eval
from support.embedding_server import embedding_server
from support.history import DECISION, files, learn, said

from hardwon.search.measures import ndcg, precision, reciprocal_rank

PAGES = {
    "a": ("Draining", "Evict the pods before you upgrade a node."),
    "b": ("Bread", "Leave the dough to rise overnight."),
    "c": ("Cars", "An automobile needs its oil changed every year."),
}


@pytest.fixture
def folder(tmp_path):
    corpus = [{"_id": id_, "title": title, "text": text} for id_, (title, text) in PAGES.items()]
    asked = [
        {"_id": 1, "text": "evict pods"},
        {"_id": 2, "text": "vehicle maintenance"},
        {"_id": 3, "text": "unjudged"},
    ]
    for name, rows in (("corpus", corpus), ("queries", asked)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text(
        "query-id\tcorpus-id\tscore\n1\ta\t1\n2\tc\t2\n3\tb\t0\n", encoding="utf-8"
    )
    return tmp_path


def test_the_measures_agree_with_trec_eval():
    chance, documents = random.Random(0), [f"d{n}" for n in range(40)]
    for _ in range(200):
        gains = {id_: chance.randint(1, 3) for id_ in chance.sample(documents, chance.randint(1, 15))}
        ranking = chance.sample(documents, chance.randint(1, 30))
        judge = pytrec_eval.RelevanceEvaluator({"q": gains}, {"ndcg_cut_10", "recip_rank", "P_5"})
        expected = judge.evaluate({"q": {id_: -float(rank) for rank, id_ in enumerate(ranking)}})["q"]
        ours = ndcg(ranking, gains), reciprocal_rank(ranking, gains), precision(ranking, gains, 5)
        assert ours == pytest.approx((expected["ndcg_cut_10"], expected["recip_rank"], expected["P_5"]))


def test_each_strategy_is_measured_and_the_user_s_store_is_left_alone(mem, folder, store, home):
    learn(store, folder / "talks", said("queue", DECISION))
    store.close()
    before = files(home)
    report = mem.json("eval", folder, "-k", 1)
    rows = {row.pop("strategy"): list(row.values()) for row in report["strategies"]}
    assert (report["documents"], report["questions"]) == (3, 2)
    assert rows == {"lexical": [0.5] * 3, "semantic": [1] * 3, "hybrid, rrf": [1] * 3, "auto": [1] * 3}
    assert files(home) == before


def test_the_configured_embedder_is_used_and_a_fallback_is_never_measured(mem, folder, home):
    with embedding_server() as server:
        server.configure(home)
        assert "nDCG@10" in mem("eval", folder).stdout
        assert "Evict the pods" in str(server.requests)
        server.faults = [(503, {})]
        assert "503" in mem("eval", folder, ok=1).stderr


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("corpus.jsonl", None, "corpus.jsonl is missing"),
        ("queries.jsonl", '{"_id": 1, "text": "a"}\n{"id": 2}', "queries.jsonl line 2"),
        ("qrels/test.tsv", "1\ta\t1\n1 a 1", "test.tsv line 2"),
        ("qrels/test.tsv", "1\tz\t1", "No line of"),
    ],
)
def test_a_faulty_set_is_explained(mem, folder, name, content, complaint):
    (folder / name).write_text(content, encoding="utf-8") if content else (folder / name).unlink()
    assert complaint in mem("eval", folder, ok=1).stderr
