import pytest
from support.corpus import write_corpus
from support.small_model import MODEL

from hardwon.errors import HardwonError
from hardwon.training.lora import Recipe, train_lora


@pytest.mark.parametrize("content", [None, b"", b"{broken", b'{"prompt": 1}'])
def test_a_folder_that_is_no_corpus_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "train.jsonl").write_bytes(content)
    with pytest.raises(HardwonError, match=r"train\.jsonl.*export"):
        train_lora(Recipe(tmp_path, tmp_path / "out", MODEL))


@pytest.mark.torch
def test_supervised_steps_lower_the_loss_and_grpo_goes_on_from_them(tmp_path):
    from safetensors.torch import load_file

    corpus, sft, grpo = write_corpus(tmp_path / "corpus"), tmp_path / "sft", tmp_path / "grpo"
    supervised = train_lora(Recipe(corpus, sft, MODEL, steps=4, rate=2e-3))
    assert supervised.history[-1] < supervised.history[0] / 2

    reinforced = train_lora(Recipe(corpus, grpo, MODEL, "grpo", steps=2, adapter=sft))
    assert reinforced.steps == 2 and max(reinforced.history) > 0, "some rollouts are well formed"
    before, after = (load_file(folder / "adapter_model.safetensors") for folder in (sft, grpo))
    changes = [float((after[name] - before[name]).abs().max()) for name in before]
    assert 0 < max(changes) < 1e-3

    with pytest.raises(HardwonError, match="exists already"):
        train_lora(Recipe(corpus, sft, MODEL))
