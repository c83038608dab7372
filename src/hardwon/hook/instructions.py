"""Leaving out of the brief what the agent reads anyway in CLAUDE.md or AGENTS.md."""

import os
import re

FILES = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"), "AGENTS.md", "AGENTS.override.md")
LARGEST_FILE = 256_000
NEGATIONS = ("not", "never", "no", "don't", "dont", "avoid", "without", "instead", "rather")
FILLERS = (
    "a", "all", "also", "always", "an", "and", "any", "are", "as", "at", "be", "by", "do", "ever", "for", "from",
    "here", "i", "in", "is", "it", "make", "must", "now", "of", "on", "our", "please", "project", "remember", "repo",
    "should", "sure", "than", "that", "the", "this", "to", "use", "using", "we", "when", "with", "you", "your",
)  # fmt: skip


def untold(brief: str, folder: str) -> str:
    """`brief` without the points that a paragraph of those files makes, and without headings left empty."""
    told = [
        _terms(paragraph) for text in _instructions(folder) for paragraph in re.split(r"\n\s*(?:\n|[-*#]|\d+\.)", text)
    ]
    lines = [line for line in brief.splitlines() if line and not (line.startswith("- ") and _is_told(line, told))]
    following = [*lines[1:], "#"]
    return "\n".join(line for line, then in zip(lines, following, strict=False) if not (line[0] == then[0] == "#"))


def _instructions(folder: str) -> list[str]:
    """Agents read these files in the working folder and in each folder above it."""
    texts = []
    while True:
        for path in (os.path.join(folder, name) for name in FILES):
            if os.path.isfile(path) and os.access(path, os.R_OK):
                with open(path, encoding="utf-8", errors="replace") as file:
                    texts.append(file.read(LARGEST_FILE))
        if (parent := os.path.dirname(folder)) == folder:
            return texts
        folder = parent


def _is_told(point: str, told: list[set[str]]) -> bool:
    """Every word must be there: a point that differs in one word is often the correction of the file."""
    terms = _terms(point)
    return bool(terms) and any(terms <= paragraph for paragraph in told)


def _terms(text: str) -> set[str]:
    """The words that matter, with the first after each negation marked: `npm, not pnpm` is not `pnpm, not npm`."""
    terms, negated = set(), False
    for word in re.findall(r"\w+(?:'\w+)?", text.lower().replace("’", "'")):
        if word in NEGATIONS:
            negated = True
        elif word not in FILLERS:
            terms.add(("not " if negated else "") + re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word))
            negated = False
    return terms
