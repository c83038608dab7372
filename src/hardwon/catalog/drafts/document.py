"""A skill's outline, and its `SKILL.md`."""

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


class Section(Struct, frozen=True):
    title: str
    items: Sequence[Instruction]
    ordered: bool = False


class Outline(Struct, frozen=True, kw_only=True):
    """What a skill says. All but `description` is Markdown already."""

    description: str
    when: str
    sections: Sequence[Section]
    written_by: str = ""


def skill_name(*parts: str) -> str:
    plain = unicodedata.normalize("NFKD", " ".join(parts)).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:LONGEST_NAME].strip("-") or "skill"


def topics(texts: Sequence[str]) -> list[str]:
    """The commands, files and identifiers that `texts` name, the commonest first."""
    found = Counter(code or name for text in texts for code, name in _TOPIC.findall(text))
    return [topic for topic, _ in found.most_common() if 2 < len(topic) <= 40 and not {*"<>"} & {*topic}][:MOST_TOPICS]


def skill_text(name: str, outline: Outline) -> str:
    sections = [section for section in outline.sections if section.items]
    sources = list(dict.fromkeys(item.source for section in sections for item in section.items))
    by = f"hardwon and {outline.written_by}" if outline.written_by else "hardwon"
    blocks = [
        f'---\nname: "{name}"\ndescription: {_description(outline.description)}\n---',
        f"# {name}",
        "## When to use it",
        outline.when,
        *(block for section in sections for block in (f"## {section.title}", _listed(section))),
        "## Provenance",
        f"Drafted by {by} from earlier conversations. `mem show ID` prints a source.",
        "\n".join(f"- {source}" for source in sources),
    ]
    return _inert("\n\n".join(blocks)) + "\n"


def with_mark(text: str, mark: str) -> str:
    """With the mark by which the vault knows a file for its own."""
    return text.replace("\n---\n", f"\nmetadata:\n  generated: {mark}\n---\n", 1)


def without_mark(text: str, mark: str) -> str:
    return re.sub(rf"(?m)^metadata:\n  generated: {mark}.*\n(?! )|^  generated: {mark}.*\n", "", text, count=1)


def _description(text: str) -> str:
    """As YAML. Some agents refuse angle brackets in it, and the specification's validator ends the header at `---`."""
    plain = re.sub(r" [\d&]?>(?:&\d|\s*/dev/null)", "", one_line(text)).replace("<", "‹").replace(">", "›")
    return re.sub(r"(?<=--)-", r"\\u002d", json.dumps(clip(plain, LONGEST_DESCRIPTION), ensure_ascii=False))


def _listed(section: Section) -> str:
    labelled = ((f"{n}. " if section.ordered else "- ", item) for n, item in enumerate(section.items, 1))
    return "\n".join(label + item.markdown.replace("\n", "\n" + " " * len(label)) for label, item in labelled)


def _inert(text: str) -> str:
    """Claude Code runs !`command` and ```! blocks as it loads a skill. A quotation must not run."""
    return text.replace("!`", "! `").replace("```!", "``` !")
