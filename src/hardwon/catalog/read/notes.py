"""What a repository's READMEs and docs say about each playbook."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hardwon.catalog.read.plays import Contents
from hardwon.text.plain import clip, one_line

MOST_NOTES, LONGEST_NOTE = 6, 240
_FILE = re.compile(r"(?<![\w./-])[\w./-]+\.ya?ml\b")
_TEMPLATE = "A brief description of the role"
"""As `ansible-galaxy init` leaves it."""


class Notes:
    def __init__(self, pages: Mapping[str, str], playbooks: Sequence[str]) -> None:
        """`pages` holds texts by path."""
        self._pages = {key.lower(): text for key, text in pages.items()}
        heading = re.search(r"(?m)^# (.{1,60})$", self._pages.get("readme.md", ""))
        self.title = _prose(heading[1]) if heading else ""
        self._lines: dict[str, list[str]] = defaultdict(list)
        for page, text in pages.items():
            for names, note in _mentions(text):
                named = {key for name in names for key in _meant(name, page, playbooks)}
                # A line about several playbooks would make each sound like the others.
                if len(named) == 1 and note:
                    self._lines[named.pop()].append(note)

    def about(self, key: str, contents: Contents) -> list[str]:
        """The lines that name it, then how its roles' READMEs begin."""
        folders = [contents.role_folders[role] for role in contents.roles if role in contents.role_folders]
        openings = [_opening(self._pages.get(f"{folder}/readme.md".lower(), "")) for folder in folders]
        notes = dict.fromkeys(filter(None, [*self._lines[key], *openings]))
        return [clip(note, LONGEST_NOTE) for note in notes][:MOST_NOTES]


def _meant(name: str, page: str, playbooks: Sequence[str]) -> list[str]:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(page), name))
    ending = re.sub(r"^(\.*/)+", "", name)
    exactly = [key for key in (beside, ending) if key in playbooks]
    return exactly[:1] or [key for key in playbooks if key.endswith(f"/{ending}")]


def _mentions(text: str) -> Iterator[tuple[list[str], str]]:
    """The files on each line, and what is said of them. A command is explained by its comment or the line above."""
    above = ""
    for line in text.splitlines():
        names, is_command = _FILE.findall(line[:1000]), "ansible-playbook" in line
        prose = _prose(re.sub(r"ansible-playbook[^`#|]*", " ", line[:1000]))
        if names:
            yield names, above if is_command and len(prose.split()) < 2 else prose
            above = ""
        elif prose and not line.lstrip().startswith("```"):
            above = prose


def _opening(text: str) -> str:
    body = re.sub(r"(?ms)^```.*?^```|^#[^\n]*|^[^\n]*\n[=-]{3,}$", "", text[:4000])
    paragraphs = (_prose(paragraph) for paragraph in re.split(r"\n\s*\n", body))
    first = next((paragraph for paragraph in paragraphs if len(paragraph.split()) > 4), "")
    return "" if first.startswith(_TEMPLATE) else first


def _prose(markdown: str) -> str:
    plain = re.sub(r"!\[[^\]]*\]|\]\([^)]*\)|\S+://\S+|\S+=\S+", " ", markdown)
    return one_line(re.sub(r"[`*#|\[\]<>$│├└─]", " ", _FILE.sub(" ", plain))).strip(" -:—–")
