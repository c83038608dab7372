"""Reading `SKILL.md` files, and what each says of other skills."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from hardwon.catalog.read import plain_yaml
from hardwon.catalog.types import Skill
from hardwon.errors import HardwonError
from hardwon.sources.documents.files import File
from hardwon.text.decoding import decode
from hardwon.text.plain import clip, count_tokens, one_line
from hardwon.types.documents import Entry, Skipped

MOST_NAMES = 200
LONGEST_TEXT = 100_000
"""The text is kept so that an agent which repeats it gives no evidence."""
_FRONTMATTER = re.compile(r"(\s*)---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_NAME = r"([A-Za-z0-9][\w-]{0,63})"
_MENTION = re.compile(
    "|".join(
        [
            rf"\.\./{_NAME}/",  # [charts](../charts/SKILL.md), sys.path.append("../charts/scripts")
            rf"skills/{_NAME}",  # ~/.claude/skills/charts/run.sh
            rf"`(?:[\w-]+:|/)?{_NAME}`",  # `charts`, `/charts`, `plugin:charts`
            rf"\b{_NAME}\** skill\b",  # the charts skill
            rf"skill\W{{0,3}}:\W{{0,4}}(?:[\w-]+:)?{_NAME}",  # **Required skill:** charts
            r"(?<![\w-])([a-z0-9]{1,30}(?:[-_][a-z0-9]{1,30}){1,6})(?![\w-])",  # bar-charts
        ]
    )
)
_REQUIREMENT = re.compile(r"\b(require[sd]|prerequisites?|depends on|must (first )?(use|load|run|read))\b", re.I)
_OPTIONAL = re.compile(r"\b(not|no|never|optional\w*|if|unless|instead|required by)\b|n't", re.I)
_IMPORT = re.compile(r"\.\./([\w-]{1,64})/(?:scripts|references|assets)\b")


def read_skills(files: Sequence[File]) -> Iterator[Entry | Skipped]:
    for file in files:
        if file.path.name.lower() == "skill.md":
            try:
                text = decode(file.read())
                skill = parse_skill(text, str(file.path), file.path.parent.name)
            except HardwonError as error:
                yield Skipped(str(file.path), str(error), failed=True, key=file.key)
                continue
            data = msgspec.json.decode(msgspec.json.encode(skill)) | {"text": text[:LONGEST_TEXT]}
            yield Entry(key=file.key, path=data.pop("path"), kind="skill", data=data)


def parse_skill(text: str, path: str, folder: str) -> Skill:
    """As lenient as the agents are: the folder stands in for a missing name, the first paragraph for a description."""
    fields, body = _frontmatter(text)
    prose = re.sub(r"^```.*?^```", "", body, flags=re.S | re.M)
    opening = next((part for part in re.sub(r"(?m)^#.*", "", prose).split("\n\n") if part.strip()), "")
    description = one_line(" ".join(plain_yaml.strings([fields.get("description"), fields.get("when_to_use")])))
    if not (description := description or one_line(opening)):
        raise HardwonError("line 1: it has no description. Add `description:` between two `---` lines at its top")
    name = one_line(next(iter(plain_yaml.strings(fields.get("name"))), folder))
    required = [*_declared(fields), *_IMPORT.findall(body), *_required_in_prose(prose)]
    return Skill(
        name=name,
        path=path,
        description=clip(description, 1536),
        tokens=count_tokens(text),
        headings=tuple(clip(heading, 80) for heading in re.findall(r"(?m)^#{1,3} +(.*\S)", prose)[:30]),
        requires=_others(required, name),
        mentions=_others(_mentions(f"{description}\n{body}"), name),
    )


def _frontmatter(text: str) -> tuple[dict[str, Any], str]:
    found = _FRONTMATTER.match(text)
    if not found:
        if text.lstrip().startswith("---"):
            raise HardwonError("line 1: its frontmatter is not closed. End it with a line of `---`")
        return {}, text
    try:
        fields = plain_yaml.load(found[2], first_line=found[1].count("\n") + 2)
    except HardwonError:
        # `description: Use when: …` is not YAML, but it is common and agents accept it.
        fields = dict(re.findall(r"(?m)^([\w-]+):[ \t]+([^\s\"'{|>].*)", found[2]))
        if "description" not in fields:
            raise
    return fields if isinstance(fields, dict) else {}, text[found.end() :]


def _declared(fields: dict[str, Any]) -> list[str]:
    holders = [fields, *plain_yaml.mappings(fields.get("metadata"))]
    values = [holder.get(key) for holder in holders for key in ("requires", "depends-on", "dependencies")]
    return [name for value in values for names in plain_yaml.strings(value) for name in re.findall(_NAME, names)]


def _required_in_prose(prose: str) -> Iterator[str]:
    heading = ""
    for sentence in re.split(r"\n|(?<=[.;])\s+", prose):
        heading = sentence if sentence.startswith("#") else heading
        if _REQUIREMENT.search(f"{heading} {sentence}") and not _OPTIONAL.search(f"{heading} {sentence}"):
            yield from _mentions(sentence)


def _mentions(text: str) -> list[str]:
    return [found[found.lastindex or 0] for found in _MENTION.finditer(text)]


def _others(names: Sequence[str], own: str) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(map(str.lower, names)) if name != own.lower())[:MOST_NAMES]
