import shutil

import numpy as np
import pytest

from hardwon.errors import Unavailable
from hardwon.models.minilm import REVISION, TOKENIZER, WEIGHTS, MiniLM


def test_a_paraphrase_is_closer_than_a_text_that_shares_words(embedder):
    asked, paraphrase, other = embedder.embed(["the build is slow", "compiling takes too long", "the snail is small"])
    assert asked.shape == (384,) and np.linalg.norm(asked) == pytest.approx(1, abs=1e-5)
    assert asked @ paraphrase > asked @ other + 0.2


def test_a_vector_does_not_depend_on_the_texts_beside_it(embedder):
    assert np.array_equal(embedder.embed(["a queue"])[0], embedder.embed(["a long text " * 30, "a queue"])[1])


def test_it_reads_past_the_128_tokens_of_its_tokenizer_file_and_stops_at_256(embedder):
    endings = [" volcano" * 50, " spreadsheet" * 30]
    read = embedder.embed(["the " * 150 + ending for ending in endings])
    unread = embedder.embed(["the " * 300 + ending for ending in endings])
    assert read[0] @ read[1] < 0.9 and np.array_equal(*unread)


def test_any_text_has_a_vector(embedder):
    assert np.isfinite(embedder.embed(["", "🙂", "\ud800", "移行"])).all()


def test_a_copy_in_a_folder_gives_the_same_vectors_under_its_own_name(embedder, tmp_path):
    for file in embedder._files():
        shutil.copyfile(file, tmp_path / file.name)
    copy = MiniLM(str(tmp_path))
    assert copy.at_hand and copy.name != embedder.name
    assert np.array_equal(copy.embed(["a queue"]), embedder.embed(["a queue"]))


def test_a_folder_without_a_model_or_with_a_broken_one_is_explained(tmp_path):
    with pytest.raises(Unavailable, match="must hold"):
        MiniLM(str(tmp_path)).embed(["a queue"])
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_bytes(b"half a download")
    with pytest.raises(Unavailable, match="does not load"):
        MiniLM(str(tmp_path)).embed(["a queue"])


@pytest.mark.parametrize("variable", ["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"])
def test_only_the_pinned_revision_is_found_in_a_named_cache(tmp_path, monkeypatch, variable):
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    for revision in ("0" * 40, REVISION):
        snapshot = tmp_path / "models--Xenova--all-MiniLM-L6-v2" / "snapshots" / revision
        (snapshot / "onnx").mkdir(parents=True)
        (snapshot / WEIGHTS).touch(), (snapshot / TOKENIZER).touch()
        assert MiniLM().at_hand == (revision == REVISION)
