import pytest
from support.history import learn, said

from hardwon.errors import MissingExtra
from hardwon.models import reranker
from hardwon.search.query import query


def test_without_the_extra_it_says_which_to_install(store, monkeypatch):
    monkeypatch.setattr(reranker, "find_spec", lambda name: None)
    with pytest.raises(MissingExtra, match="rerank"):
        query(store, "why?", rerank=True)


@pytest.mark.torch
def test_the_cross_encoder_prefers_the_answer_to_an_echo_of_the_question(store, tmp_path):
    echo = said("echo", "Port, port, port. The metrics exporter, listen, listen. Metrics exporter.")
    answer = said("answer", "After the move to the new cluster the metrics exporter listens on port 9464.")
    learn(store, tmp_path, echo, answer)
    options = {"text": "Which port does the metrics exporter listen on?", "levels": ["T"], "strategy": "lexical"}
    assert "9464" not in query(store, **options).hits[0].text
    hits = query(store, **options, rerank=True).hits
    assert "9464" in hits[0].text and 1 > hits[0].score > hits[1].score > 0
