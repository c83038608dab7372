import os

import numpy as np
import pytest
from support.embedding_server import embedding_server
from support.history import DECISION, RULE, learn, said

from hardwon import retry
from hardwon.errors import Unavailable
from hardwon.models.embedder import embed_queries
from hardwon.models.endpoint import Endpoint, TooLong, post
from hardwon.models.remote_embedder import RemoteEmbedder
from hardwon.search.query import query
from hardwon.store.embed import embed


@pytest.fixture
def server():
    with embedding_server() as running:
        yield running


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(retry.time, "sleep", waited.append)
    return waited


def remote(server, **settings):
    return RemoteEmbedder(Endpoint(url=server.url, model="wide", **settings))


def test_texts_go_in_batches_of_32_and_come_back_in_order_as_units(server):
    texts = [f"word{number}" for number in range(70)]
    vectors = remote(server).embed(texts)
    assert [len(request["input"]) for request in server.requests] == [32, 32, 6]
    assert vectors.shape == (70, 768)
    assert np.allclose(vectors, [server.vector(text) for text in texts])


def test_a_passing_fault_is_retried_with_backoff(server, waits):
    server.faults = [(429, {}), (503, {}), (500, {})]
    assert remote(server).embed(["queue"]).shape == (1, 768)
    assert waits == [5.0, 0.5, 1.0]


def test_a_refusal_is_not_retried_and_does_not_show_the_key(server, waits, monkeypatch):
    monkeypatch.setenv("EMBEDDER_KEY", "open-sesame")
    server.faults = [(401, {"error": "open-sesame is wrong"})]
    with pytest.raises(Unavailable, match="401") as raised:
        remote(server, api_key_env="EMBEDDER_KEY").embed(["queue"])
    assert server.keys == ["Bearer open-sesame"] and not waits
    assert "open-sesame" not in str(raised.value)


@pytest.mark.parametrize("body", [{}, [], {"data": []}, {"data": [{"index": 0, "embedding": [0, 0]}]}])
def test_a_reply_without_a_usable_vector_is_refused(server, body):
    server.faults = [(200, body)]
    with pytest.raises(Unavailable):
        remote(server).embed(["queue"])


def test_a_secret_in_a_query_is_not_sent(server):
    token = "ghp" + "_" + "a1B2" * 9
    remote(server).embed([f"why was {token} refused?"])
    assert token not in str(server.requests) and "refused" in str(server.requests)


def test_a_change_of_model_is_noticed_and_embeds_everything_again(server, store, home, open_store, tmp_path):
    learn(store, tmp_path, said("queue", DECISION), embed=True)
    server.configure(home)
    changed = open_store(home)
    before = query(changed, "why did we drop Redis?")
    assert before.search_strategy == "lexical" and before.hits
    assert "another model" in before.notices[0]

    assert embed(changed) == len(list(changed.indexes.vectors("memory").ids())) > 0
    after = query(changed, "why did we drop Redis?")
    assert (after.search_strategy, after.notices) == ("hybrid", [])
    assert DECISION in after.hits[0].text


def test_words_answer_while_the_endpoint_is_down(server, home, open_store, tmp_path):
    server.configure(home)
    learn(store := open_store(home), tmp_path, said("queue", DECISION), embed=True)
    server.faults = [(503, {})]
    answer = query(store, "why did we drop Redis?", strategy="semantic")
    assert answer.search_strategy == "lexical" and DECISION in answer.hits[0].text
    assert "503" in answer.notices[0]


def test_the_floor_holds_for_a_model_whose_cosines_are_all_high(home, open_store, tmp_path):
    with embedding_server(lean=2) as server:
        server.configure(home)
        learn(store := open_store(home), tmp_path, said("queue", DECISION), said("rule", RULE), embed=True)
        unrelated = "How long should sourdough rise?"
        assert query(store, unrelated, floor=0, explain=True).explanation["hits"][0]["semantic"]["score"] > 0.75
        assert not query(store, unrelated).hits
        assert query(store, "why did we drop Redis?").hits


def test_a_text_over_the_servers_limit_is_cut_and_its_neighbours_are_not(server, waits):
    server.most_words = 100
    texts = [" ".join(f"word{n}x{m}" for m in range(200 if n == 3 else 99)) for n in range(8)]
    vectors = remote(server).embed(texts)
    whole = np.array([server.vector(text) for text in texts])
    cosines = (vectors * whole).sum(axis=1) / np.linalg.norm(whole, axis=1)
    assert np.allclose(np.delete(cosines, 3), 1) and 0.5 < cosines[3] < 0.9 and not waits
    server.most_words = 0
    with pytest.raises(Unavailable, match="too large"):
        remote(server).embed(texts)


@pytest.mark.parametrize(
    ("model", "given", "sent"),
    [
        ("nomic-embed-text:v1.5", (), ["search_query: why", "search_document: because"]),
        ("intfloat/multilingual-e5-large", (), ["query: why", "passage: because"]),
        ("nomic-embed-text", ("", ""), ["why", "because"]),
        ("wide", ("Q ",), ["Q why", "because"]),
    ],
)
def test_a_model_gets_the_prefixes_that_it_was_trained_with(server, model, given, sent):
    embedder = RemoteEmbedder(Endpoint(url=server.url, model=model), *given)
    embed_queries(embedder, ["why"]), embedder.embed(["because"])
    assert [request["input"][0] for request in server.requests] == sent
    assert (embedder.name == f"openai:{model}") == (sent[1] == "because")


@pytest.mark.skipif("HARDWON_TEST_LLAMA" not in os.environ, reason="needs the URL of a `llama-server --embeddings`")
def test_llama_server_embeds_a_batch_that_holds_a_text_over_its_512_tokens():
    endpoint, dense = Endpoint(url=os.environ["HARDWON_TEST_LLAMA"], model="any"), "a=1;" * 500
    with pytest.raises(TooLong):
        post(endpoint, "/embeddings", {"input": [dense]})
    slow, _, long, snail = RemoteEmbedder(endpoint).embed(
        ["the build is slow", dense, "compiling takes long", "a snail"]
    )
    assert slow @ long > slow @ snail
