"""Training a LoRA adapter on an exported corpus, through TRL and PEFT. It runs on a CPU or a GPU."""
# pyright: reportMissingImports=false

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from hardwon.errors import HardwonError, MissingExtra, Unavailable
from hardwon.gate.llm.loop import REPLY_FACTOR
from hardwon.models.chat import Message
from hardwon.text.plain import clip, one_line
from hardwon.training.corpus import Row
from hardwon.training.rewards import Truth, turn_score

Method = Literal["sft", "grpo"]

RANK = 16
"""The largest that vLLM serves without `--max-lora-rank`."""
RATES = {"sft": 5e-4, "grpo": 2e-5}
TURNS = 2
"""In one supervised step. A user's corpus is small, so many small steps serve it best."""
ROLLOUTS = 4
"""Of one turn, in one GRPO step."""
KL_WEIGHT = 0.001
IGNORED_LABEL = -100


class Recipe(Struct, frozen=True):
    corpus: Path
    out: Path
    model: str
    method: Method = "sft"
    steps: int | None = None
    """One pass over the corpus if None."""
    adapter: Path | None = None
    """An adapter to go on from."""
    rate: float | None = None


class Trained(Struct, frozen=True):
    adapter: str
    steps: int
    measure: Literal["loss", "reward"]
    history: list[float]
    """The measure at each step."""


def train_lora(recipe: Recipe) -> Trained:
    rows = read_rows(recipe.corpus / "train.jsonl")
    if recipe.method == "grpo" and not rows[0].truth:
        raise HardwonError(f"{recipe.corpus} holds steps of `mem curate`, which have no rewards; use --method sft")
    if not all(map(find_spec, ("torch", "trl", "peft", "datasets"))):
        raise MissingExtra("mem train lora", "train")
    if recipe.adapter and not (recipe.adapter / "adapter_config.json").is_file():
        raise HardwonError(f"{recipe.adapter} holds no adapter_config.json; give a folder that `mem train lora` wrote")
    if recipe.out.exists() and not (recipe.out.is_dir() and not any(recipe.out.iterdir())):
        raise HardwonError(f"{recipe.out} exists already; choose a new folder for the adapter")
    # TRL prints its log, and stdout is for results.
    with redirect_stdout(sys.stderr):
        trainer = (_supervised if recipe.method == "sft" else _grpo)(recipe, rows)
        try:
            trainer.train()
        except KeyboardInterrupt:  # Hours of work should outlive an impatient moment.
            if not trainer.state.global_step:
                raise
        trainer.model.save_pretrained(recipe.out, selected_adapters=["default"])
    measure = "loss" if recipe.method == "sft" else "reward"
    history = [round(entry[measure], 4) for entry in trainer.state.log_history if measure in entry]
    return Trained(str(recipe.out.resolve()), trainer.state.global_step, measure, history)


def read_rows(path: Path) -> list[Row]:
    try:
        rows = msgspec.json.Decoder(Row).decode_lines(path.read_bytes())
    except (OSError, msgspec.DecodeError) as error:
        raise HardwonError(f"cannot read {path} ({error}); `mem train export` writes a corpus") from None
    if not rows:
        raise HardwonError(f"{path} has no rows; label more chunks and export again")
    return rows


def reply_limit(rows: Sequence[Row]) -> int:
    """As many tokens as the gate allows a reply, with the memory size that the corpus was made for."""
    return msgspec.json.decode(rows[0].truth, type=Truth).memory_tokens * REPLY_FACTOR


def reward(completions: Sequence[Sequence[Message]], truth: Sequence[str], **_: object) -> list[float]:
    """TRL's form of the reward function."""
    return [turn_score(messages[-1]["content"], each) for messages, each in zip(completions, truth, strict=True)]


def _supervised(recipe: Recipe, rows: Sequence[Row]) -> Any:
    from trl import SFTConfig, SFTTrainer

    class CpuTrainer(SFTTrainer):
        """Off a GPU, TRL scores every token of the prompt against the vocabulary too, which doubles a step's time."""

        def compute_loss(self, model: Any, inputs: Any, num_items_in_batch: Any = None, **_: Any) -> Any:
            labels = inputs["labels"]
            first = int((labels != IGNORED_LABEL).any(dim=0).int().argmax()) - 1
            kept = {"labels": labels[:, first:], "logits_to_keep": labels.shape[1] - first}
            return model(**inputs | kept, num_items_in_batch=num_items_in_batch).loss

    config = SFTConfig(
        **_settings(recipe),
        max_length=None,  # TRL's default keeps a row's first 1,024 tokens, which would cut off the target.
        pad_to_multiple_of=32,  # Each new length makes the CPU's kernels compile again.
        per_device_train_batch_size=1,
        gradient_accumulation_steps=TURNS,
    )
    return (CpuTrainer if config.use_cpu else SFTTrainer)(args=config, **_parts(recipe, rows))


def _grpo(recipe: Recipe, rows: Sequence[Row]) -> Any:
    from trl import GRPOConfig, GRPOTrainer

    config = GRPOConfig(
        **_settings(recipe),
        num_generations=ROLLOUTS,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=ROLLOUTS,
        max_completion_length=reply_limit(rows),
        scale_rewards="none",
        beta=KL_WEIGHT,
    )
    return GRPOTrainer(args=config, reward_funcs=reward, **_parts(recipe, rows))


def _settings(recipe: Recipe) -> dict[str, Any]:
    import torch

    return {
        "output_dir": str(recipe.out),
        "max_steps": recipe.steps or -1,
        "num_train_epochs": 1,
        "learning_rate": recipe.rate or RATES[recipe.method],
        "bf16": _has_bf16(),
        "use_cpu": not torch.accelerator.is_available(),
        "gradient_checkpointing": torch.accelerator.is_available(),
        "logging_steps": 1,
        "save_strategy": "no",
        "report_to": "none",
    }


def _parts(recipe: Recipe, rows: Sequence[Row]) -> dict[str, Any]:
    import torch
    from datasets import Dataset
    from peft import LoraConfig, PeftModel, get_peft_model
    from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed

    set_seed(0)
    try:
        tokenizer = AutoTokenizer.from_pretrained(recipe.model)
        base = AutoModelForCausalLM.from_pretrained(
            recipe.model, dtype=torch.bfloat16 if _has_bf16() else torch.float32
        )
    except (OSError, ValueError) as error:
        cause = clip(one_line(str(error)), 200)
        raise Unavailable(f"cannot load {recipe.model} ({cause}); give a Hugging Face name or a folder") from None
    if not tokenizer.chat_template:
        raise HardwonError(f"{recipe.model} has no chat template; choose an instruction-tuned model")
    if recipe.adapter:
        model = PeftModel.from_pretrained(base, str(recipe.adapter), is_trainable=True)
    else:
        lora = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", task_type="CAUSAL_LM")
        model = get_peft_model(base, lora)
    dataset = Dataset.from_list(msgspec.to_builtins(rows))
    return {"model": model, "processing_class": tokenizer, "train_dataset": dataset}


def _has_bf16() -> bool:
    """Without the instructions for it, bfloat16 is far slower than float32. With them it is about twice as fast."""
    import torch

    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported()
    return not torch.accelerator.is_available() and bool(
        getattr(torch.cpu, "get_capabilities", dict)().get("avx512_bf16")
    )
