"""The launcher's arguments and the parquet files, read by the real verl. Its GPU workers are not started."""

from types import SimpleNamespace

import pytest
from support.corpus import FACT, write_corpus
from support.model_server import NO, yes
from support.small_model import MODEL

from hardwon.errors import HardwonError
from hardwon.training import verl_entry
from hardwon.training.verl_entry import verl_command


@pytest.fixture
def config(tmp_path):
    from hydra import compose, initialize_config_module

    corpus = write_corpus(tmp_path / "a corpus, [v=1]")
    command = verl_command(corpus, tmp_path / "out", MODEL, ["trainer.total_epochs=7"])
    with initialize_config_module("verl.trainer.config", version_base=None):
        return compose("ppo_trainer", command[3:])


def test_a_corpus_without_parquet_is_refused(tmp_path):
    corpus = write_corpus(tmp_path / "corpus")
    (corpus / "train.parquet").unlink(missing_ok=True)
    with pytest.raises(HardwonError, match=r"no train\.parquet"):
        verl_command(corpus, tmp_path / "out", MODEL)


@pytest.mark.torch
def test_verl_accepts_the_settings(config):
    from verl.trainer.ppo.utils import need_critic, need_reference_policy
    from verl.utils.config import omega_conf_to_dataclass, validate_config

    assert config.actor_rollout_ref.model.lora_rank == 16
    config.actor_rollout_ref.model.lora_rank = 0  # The last check, that the rank is at most 512, imports vLLM.
    validate_config(config, use_reference_policy=need_reference_policy(config), use_critic=need_critic(config))
    assert omega_conf_to_dataclass(config.actor_rollout_ref.rollout).load_format == "safetensors"
    assert not need_critic(config) and config.trainer.total_epochs == 7


@pytest.mark.torch
def test_verl_can_build_the_model_without_flash_attention(config):
    from transformers import AutoModelForCausalLM
    from verl.utils.config import omega_conf_to_dataclass

    model = omega_conf_to_dataclass(config.actor_rollout_ref.model)
    assert AutoModelForCausalLM.from_pretrained(model.local_path, config=model.hf_config).num_parameters() > 10**8
    assert not model.use_remove_padding


def test_a_python_that_verl_does_not_run_on_is_named(monkeypatch):
    monkeypatch.setattr(verl_entry, "sys", SimpleNamespace(version_info=(3, 13, 0)))
    with pytest.raises(HardwonError, match=r"needs Python 3\.11 or 3\.12"):
        verl_entry.check_verl()


@pytest.mark.torch
def test_verl_loads_the_rows_scores_them_and_arrives_at_the_mixed_advantage(config):
    import msgspec
    import numpy
    import torch
    from transformers import AutoTokenizer
    from verl.trainer.ppo.core_algos import get_adv_estimator_fn
    from verl.trainer.ppo.reward import get_custom_reward_fn
    from verl.utils.dataset.rl_dataset import RLHFDataset

    from hardwon.training.rewards import Truth, advantages, turn_rollout

    dataset = RLHFDataset(config.data.train_files, AutoTokenizer.from_pretrained(MODEL), config.data)
    rows = [SimpleNamespace(**dataset[index]) for index in range(len(dataset))]
    assert len(rows) == 2
    [row] = [row for row in rows if "failure" in row.raw_prompt[-1]["content"]]

    score, truth = get_custom_reward_fn(config), row.reward_model["ground_truth"]
    replies = [yes(FACT), yes(FACT, after="end"), NO, "nonsense"]
    scores = [
        [score(data_source=row.data_source, solution_str=reply, ground_truth=truth, extra_info=row.extra_info)]
        for reply in replies
    ]
    by_verl, _ = get_adv_estimator_fn(config.algorithm.adv_estimator)(
        torch.tensor(scores),
        torch.ones(4, 1),
        numpy.zeros(4),
        norm_adv_by_std_in_grpo=config.algorithm.norm_adv_by_std_in_grpo,
    )
    ours = advantages([turn_rollout(reply, msgspec.json.decode(truth, type=Truth)) for reply in replies])
    assert by_verl.flatten().tolist() == pytest.approx([steps[0] for steps in ours], abs=1e-6)
    assert scores[0] == pytest.approx([1.9])
