"""Train a LoRA adapter on some projects' labelled sentences, and measure it, its base and the default gate on others.

    python benchmarks/adapter.py train HISTORY FOLDER
    python benchmarks/adapter.py measure HISTORY FOLDER

It needs the "train" extra, and a $MEM_HOME that has ingested each HISTORY/NAME/transcripts as the project NAME. To fit
a CPU there is one standing query, and only short chunks are used.
"""
# pyright: reportMissingImports=false

import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hardwon.features import open_store
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.llm.loop import REPLY_FACTOR
from hardwon.gate.llm.prompts import step_prompt
from hardwon.gate.llm.replies import parse_reply
from hardwon.gate.llm.windows import locate, piece_of
from hardwon.ids import stable_id
from hardwon.models.chat import Llm
from hardwon.text.plain import count_tokens
from hardwon.training.corpus import balanced, rows_of, write_rows
from hardwon.training.labelled import Labelled, Mark
from hardwon.training.labels import archive
from hardwon.training.lora import Recipe, train_lora
from hardwon.types.gating import BUILT_IN, StandingQuery

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
LEFT_OUT = ("agent-stuff", "forge", "wakil", "monodreams")
QUERY = StandingQuery("lasting", "What is worth remembering?")
LLM = Llm(step_tokens=96, memory_tokens=48)
STEPS, FACTS, CHATTER, BATCH = 100, 60, 90, 15

Spans = list[tuple[int, int]] | None
"""What a gate quoted. None if its reply did not parse, or quoted nothing real."""


def labelled(history: Path, projects: Sequence[str]) -> Iterator[Labelled]:
    """Each short chunk of which a sentence was graded. Its evidence is what was graded `brief` or `durable`."""
    store = open_store()
    for project in projects:
        graded = defaultdict(list)
        for row in map(json.loads, (history / project / "sentences.jsonl").read_bytes().splitlines()):
            graded[Path(row["file"]).name, row["line"]].append(row)
        for each in archive(store, project).values():
            chunk = each.chunk
            rows = graded[Path(each.transcript.path).name, chunk.turn.line]
            found = [(row["grade"], span) for row in rows if (span := locate(row["text"], [piece_of(chunk)]))]
            if found and count_tokens(chunk.text) <= LLM.step_tokens:
                marks = (Mark(QUERY.id, span.start, span.end) for grade, span in found if grade in ("brief", "durable"))
                yield Labelled(project, chunk.id, chunk, tuple(marks))


def train(history: Path, folder: Path) -> None:
    projects = sorted(path.parent.name for path in history.glob("*/sentences.jsonl"))
    rows = balanced(rows_of(list(labelled(history, [p for p in projects if p not in LEFT_OUT])), [QUERY], LLM))
    folder.mkdir(exist_ok=True)
    write_rows(rows, folder, "train")
    started = time.process_time()
    done = train_lora(Recipe(folder, folder / "adapter", BASE, steps=STEPS))
    print(f"{len(rows)} rows, {done.steps} steps, {time.process_time() - started:.0f} CPU s, loss {done.history}")


def measure(history: Path, folder: Path) -> None:
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    chunks = sorted(labelled(history, LEFT_OUT), key=lambda each: stable_id(each.chunk.text))
    held = [each for each in chunks if each.marks][:FACTS] + [each for each in chunks if not each.marks][:CHATTER]
    held.sort(key=lambda each: len(each.chunk.text))
    decisions = (ExtractiveGate().decide(each.chunk, BUILT_IN, {}) for each in held)
    _report("default", held, [[(quote.start, quote.end) for quote in decision.quotes] for decision in decisions])
    model = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(BASE, dtype="float32"), folder / "adapter")
    for name, switch in (("adapter", nullcontext), ("base", model.disable_adapter)):
        with switch():
            _report(name, held, list(map(_spans, held, _replies(model, held, folder / f"{name}.json"))))


def _replies(model: Any, held: Sequence[Labelled], saved: Path) -> list[str]:
    from transformers import AutoTokenizer

    replies = json.loads(saved.read_bytes()) if saved.exists() else {}
    tokenizer = AutoTokenizer.from_pretrained(BASE, padding_side="left")
    left = [each.chunk for each in held if stable_id(each.chunk.text) not in replies]
    for start in range(0, len(left), BATCH):
        chunks = left[start : start + BATCH]
        prompts = [step_prompt(QUERY.question, [piece_of(chunk)], "", LLM.memory_tokens) for chunk in chunks]
        given = tokenizer.apply_chat_template(prompts, add_generation_prompt=True, padding=True, return_tensors="pt")
        made = model.generate(**given, do_sample=False, max_new_tokens=LLM.memory_tokens * REPLY_FACTOR)
        texts = tokenizer.batch_decode(made[:, given["input_ids"].shape[1] :], skip_special_tokens=True)
        replies |= {stable_id(chunk.text): text for chunk, text in zip(chunks, texts, strict=True)}
        saved.write_text(json.dumps(replies), encoding="utf-8")
    return [replies[stable_id(each.chunk.text)] for each in held]


def _spans(each: Labelled, text: str) -> Spans:
    if (reply := parse_reply(text)) is None:
        return None
    spans = [(span.start, span.end) for quote in reply.quotes if (span := locate(quote, [piece_of(each.chunk)]))]
    return spans if spans or not reply.update else None


def _report(name: str, held: Sequence[Labelled], quoted: Sequence[Spans]) -> None:
    pairs = list(zip(held, quoted, strict=True))
    facts = [
        any(start < mark.end and mark.start < end for start, end in spans or () for mark in each.marks)
        for each, spans in pairs
        if each.marks
    ]
    chatter = [bool(spans) for each, spans in pairs if not each.marks]
    kept = f"facts kept {sum(facts)} of {len(facts)}, chatter kept {sum(chatter)} of {len(chatter)}"
    print(f"{name}: {kept}, undecided {quoted.count(None)}, {time.process_time():.0f} CPU s so far", flush=True)


if __name__ == "__main__":
    {"train": train, "measure": measure}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
