"""GRPO with LoRA in verl 0.9: the reward function, the settings and the command that starts it."""

import glob
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.models.chat import prompt_tokens
from hardwon.training.lora import KL_WEIGHT, RANK, RATES, read_rows, reply_limit
from hardwon.training.rewards import turn_score

LARGEST_BATCH = 32
TOKENIZER_MARGIN = 2
"""Code and paths take more real tokens than the estimate says."""

SETTINGS: dict[str, object] = {
    # The older top-level `custom_reward_function` still parses, and has no effect.
    "reward.custom_reward_function.path": f"pkg://{__name__}",
    "reward.custom_reward_function.name": "compute_score",
    "algorithm.adv_estimator": "grpo",
    "algorithm.norm_adv_by_std_in_grpo": False,
    "data.filter_overlong_prompts": True,
    "actor_rollout_ref.model.lora_rank": RANK,
    "actor_rollout_ref.model.lora_alpha": 2 * RANK,
    "actor_rollout_ref.model.target_modules": "all-linear",
    "actor_rollout_ref.actor.optim.lr": RATES["grpo"],
    "actor_rollout_ref.actor.ppo_micro_batch_size_per_gpu": 2,
    "actor_rollout_ref.actor.use_kl_loss": True,
    "actor_rollout_ref.actor.kl_loss_coef": KL_WEIGHT,
    "actor_rollout_ref.ref.log_prob_micro_batch_size_per_gpu": 2,
    "actor_rollout_ref.rollout.name": "vllm",
    "actor_rollout_ref.rollout.n": 8,
    "actor_rollout_ref.rollout.load_format": "safetensors",  # LoRA needs the real base weights in vLLM.
    "actor_rollout_ref.rollout.tensor_model_parallel_size": 1,
    "actor_rollout_ref.rollout.log_prob_micro_batch_size_per_gpu": 2,
    "trainer.n_gpus_per_node": 1,
    "trainer.logger": ["console"],  # The default also sends to Weights & Biases.
    "trainer.project_name": "hardwon",
    "trainer.experiment_name": "gate",
    "trainer.total_epochs": 2,
    "trainer.save_freq": 20,
    "trainer.test_freq": 20,
}
WITHOUT_FLASH_ATTENTION: dict[str, object] = {
    "+actor_rollout_ref.model.override_config.attn_implementation": "sdpa",
    "actor_rollout_ref.model.use_remove_padding": False,  # verl packs rows into one for FlashAttention's kernels.
}
"""verl loads a model with FlashAttention 2, which its `vllm` extra does not install."""


def check_verl() -> None:
    """Raises unless verl can be started."""
    if sys.version_info >= (3, 13):
        raise HardwonError("verl 0.9 needs Python 3.11 or 3.12. Install hardwon there: `uv sync --python 3.12`.")
    if not (find_spec("verl") and find_spec("vllm")):
        raise HardwonError('verl and vLLM are not installed beside hardwon: `pip install "verl[vllm]==0.9.1"`.')


def compute_score(solution_str: str, ground_truth: str, **_: object) -> float:
    """verl's form of the reward function."""
    return turn_score(solution_str, ground_truth)


def verl_command(corpus: Path, out: Path, model: str, overrides: Sequence[str] = ()) -> list[str]:
    """The command line for a corpus. `overrides` are verl's own `key=value` arguments, and they win."""
    rows = read_rows(corpus / "train.jsonl")
    for name in ("train", "test"):
        if not (corpus / f"{name}.parquet").is_file():
            raise HardwonError(f'{corpus} has no {name}.parquet; export again with the "train" extra installed')
    batch = min(len(rows), LARGEST_BATCH)
    settings = SETTINGS | {
        "data.train_files": _pattern(corpus / "train.parquet"),
        "data.val_files": _pattern(corpus / "test.parquet"),
        "data.train_batch_size": batch,
        "data.max_prompt_length": max(prompt_tokens(row.prompt) for row in rows) * TOKENIZER_MARGIN,
        "data.max_response_length": reply_limit(rows),
        "actor_rollout_ref.model.path": model,
        "actor_rollout_ref.actor.ppo_mini_batch_size": batch,
        "trainer.default_local_dir": out.resolve().as_posix(),
    }
    settings |= {} if find_spec("flash_attn") else WITHOUT_FLASH_ATTENTION
    arguments = [f"{key}={_hydra(value)}" for key, value in settings.items()]
    return [sys.executable, "-m", "verl.trainer.main_ppo", *arguments, *overrides]


def _pattern(file: Path) -> str:
    """verl's loader reads a file's name as a glob."""
    return glob.escape(file.resolve().as_posix())


def _hydra(value: object) -> str:
    """Text is quoted, because Hydra gives commas, brackets and spaces a meaning."""
    return '"' + value.replace('"', '\\"') + '"' if isinstance(value, str) else str(value)
