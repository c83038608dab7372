"""What holds for every embedder."""

import numpy as np
import pytest
from support.embedding_server import embedding_server

from hardwon.config import Config
from hardwon.models.embedder import configured_embedder

TEXTS = ["The queue lives in PostgreSQL.", "Which database holds the queue?", "Bananas ripen quickly.", "", "日本語"]


@pytest.fixture(params=["onnx", "openai"])
def model(request, home):
    with embedding_server() as server:
        if request.param == "openai":
            server.configure(home)
        yield configured_embedder(Config(home))


def test_each_text_gets_one_row_of_length_one_whatever_stands_beside_it(model):
    vectors = model.embed(TEXTS)
    assert (len(vectors), vectors.dtype) == (len(TEXTS), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert model.embed(TEXTS[1:2])[0] @ vectors[1] > 0.98
    assert len(model.embed([])) == 0


def test_related_texts_are_closer_and_a_long_one_is_no_error(model):
    statement, question, unrelated, _ = model.embed([*TEXTS[:3], "word " * 50_000])
    assert question @ statement > question @ unrelated + 0.1
    assert model.name
