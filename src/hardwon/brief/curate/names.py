"""The commands, paths, flags and addresses in a model's text, and whether its evidence has them."""

import re
from collections.abc import Iterator

from hardwon.text.plain import one_line
from hardwon.text.words import STOP_WORDS

CODE = re.compile(r"`+([^`]+)`+")
WORD = re.compile(r"[!#-&*+\--:<-Z\\^_a-z~|]+")
"""A run of ASCII without spaces, quotes, brackets, commas and semicolons."""
TECHNICAL = re.compile(
    r"""(?x) ^--?[A-Za-z]              # --force
    | ://|\w@\w|\w:\d|\\               # https://x, root@host, localhost:80, C:\dir
    | ^[~.$]*/[\w.]|\w/$                  # ~/bin, ./run, build/
    | ^[.$][A-Za-z]|\w\.\w|\w[=_]\w    # .env, $HOME, app.py, 10.0.0.1, DEBUG=1, api_key
    """
)
ABBREVIATIONS = frozenset({"e.g", "i.e", "z.b", "d.h", "p.ex"})
PROGRAMS = (
    "git gh npm npx pnpm yarn bun pip uv uvx poetry pytest cargo gradle mvn dotnet docker podman kubectl helm "
    "terraform ansible-playbook aws gcloud psql sudo ssh scp curl wget rm chmod bash sh systemctl"
)
"""Names that are no ordinary words, so they are commands even without backticks."""
BARE_COMMAND = re.compile(rf"(?a)(\b(?:[Rr]un|[Ee]xecute) )?(?<![\w./-])({'|'.join(PROGRAMS.split())})\b(?: (\w+))?")


def unsupported(text: str, evidence: str) -> str:
    """The first name in `text` that `evidence` lacks; empty if it has them all."""
    return next((name for name in _names(text) if not occurs(name, evidence)), "")


def occurs(name: str, evidence: str) -> bool:
    """As a whole: `--force` is not in `--force-with-lease`. Case counts in flags alone."""
    name = one_line(name)
    if name.isidentifier():  # a single word is also in `stale-word`
        evidence = evidence.replace("-", " ")
    before = r"(?<![\w-])" if re.match(r"(?a)[\w-]", name) else ""
    # `wiki.example` is not `wiki.example.com`, nor `git add .` `git add .github`; but `docs/` is in `docs/a.md`.
    after = r"s?(?![\w-]|\.\w)" if re.search(r"(?a)\w$|(?:^| )[./~*]+$", name) else ""
    flags = re.ASCII if re.search(r"(?:^| )--?\w", name) else re.ASCII | re.IGNORECASE
    return bool(re.search(before + re.escape(name) + after, one_line(evidence.replace("`", "")), flags))


def _names(text: str) -> Iterator[str]:
    yield from (code.removesuffix("()") for code in CODE.findall(text))
    prose = CODE.sub(" ", text)
    for word in (word.rstrip(".:!?*").lstrip("*") for word in WORD.findall(prose)):
        if TECHNICAL.search(word) and word.lower() not in ABBREVIATIONS:
            yield word.rstrip("/")
        elif "/" in word and word.islower():  # src/lib or read/write
            yield from (part for part in word.split("/") if part not in ("", "and", "or"))
    for told_to, program, argument in BARE_COMMAND.findall(prose):
        if told_to and argument not in STOP_WORDS:
            yield f"{program} {argument}"
        elif program != "git":  # which every project has
            yield program
