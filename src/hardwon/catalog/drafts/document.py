"""Drafting a `SKILL.md` from memory. Nothing is reworded: each step is what was said or done, with its source."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from hardwon.text.plain import clip, one_line

LONGEST_NAME, LONGEST_DESCRIPTION = 64, 1024  # the Agent Skills specification
VALID_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
MOST_TOPICS = 12
# `code`, file.ext, snake_case and camelCase: the words by which a later task will resemble this skill.
_TOPIC = re.compile(r"```.*?```|`([^`\n]+)`|\b([\w/-]{2,40}\.[a-z]{2,4}|[a-z]+(?:_[a-z]+)+|[a-z]+(?:[A-Z][a-z]+)+)\b")


class Instruction(Struct, frozen=True):
    markdown: str
    source: str
    """Who said or did it, when, and the id that `mem show` takes."""


class Outline(Struct, frozen=True, kw_only=True):
    """What a skill says. All but `description` is Markdown already."""

    description: str
    when: str
    steps: Sequence[Instruction]
    notes: Sequence[str] = ()


def skill_name(*parts: str) -> str:
    plain = unicodedata.normalize("NFKD", " ".join(parts)).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:LONGEST_NAME].strip("-") or "skill"


def topics(texts: Sequence[str]) -> list[str]:
    """The commands, files and identifiers that `texts` name, the commonest first."""
    found = Counter(code or name for text in texts for code, name in _TOPIC.findall(text))
    return [topic for topic, _ in found.most_common() if 2 < len(topic) <= 40][:MOST_TOPICS]


def skill_text(name: str, outline: Outline) -> str:
    # Some agents refuse angle brackets in a description.
    description = clip(one_line(re.sub(r"[<>]", " ", outline.description)), LONGEST_DESCRIPTION)
    sources = dict.fromkeys(step.source for step in outline.steps)
    cited = (
        [f"Instruction {n}: {step.source}" for n, step in enumerate(outline.steps, 1)] if len(sources) > 1 else sources
    )
    blocks = [
        f'---\nname: "{name}"\ndescription: {json.dumps(description, ensure_ascii=False)}\n---',
        f"# {name}",
        "## When to use it",
        outline.when,
        "## Steps",
        "\n".join(_numbered(number, step.markdown) for number, step in enumerate(outline.steps, 1)),
        *outline.notes,
        "## Provenance",
        "Drafted by hardwon from earlier conversations. `mem show ID` prints a source.",
        "\n".join(f"- {source}" for source in cited),
    ]
    return _inert("\n\n".join(blocks)) + "\n"


def with_mark(text: str, mark: str) -> str:
    """With the mark by which the vault knows a file for its own."""
    return text.replace("\n---\n", f"\nmetadata:\n  generated: {mark}\n---\n", 1)


def without_mark(text: str, mark: str) -> str:
    return re.sub(rf"(?m)^metadata:\n  generated: {mark}\n(?! )|^  generated: {mark}\n", "", text, count=1)


def _numbered(number: int, markdown: str) -> str:
    label = f"{number}. "
    return label + markdown.replace("\n", "\n" + " " * len(label))


def _inert(text: str) -> str:
    """Claude Code runs !`command` and ```! blocks as it loads a skill. A quotation must not run."""
    return text.replace("!`", "! `").replace("```!", "``` !")
