"""What the agent's wrapper and the command line say about whether a run failed."""

import re

from hardwon.text.shell import HERE_DOCUMENT

CODEX_HEADER = ("Command: ", "Chunk ID: ", "Wall time", "Exit code: ", "Process exited ", "Process running ")
PI_TRAILER = "Command exited with code "

# Their output is a file, a listing or history: an error in it is being read, not met.
READERS = (
    "ack", "ag", "awk", "bat", "cat", "column", "cut", "diff", "du", "egrep", "fd", "fgrep", "file", "find", "grep",
    "head", "hexdump", "jq", "less", "ls", "man", "more", "nl", "od", "pydoc", "rg", "sed", "sort", "stat", "strings",
    "tac", "tail", "tee", "tr", "tree", "uniq", "wc", "which", "xxd", "yq",
)  # fmt: skip
GIT_READERS = (
    "blame", "branch", "diff", "grep", "log", "ls-files", "ls-tree", "reflog", "shortlog", "show", "status",
)  # fmt: skip
QUIET = (
    ":", "[", "cd", "do", "done", "echo", "else", "exit", "export", "fi", "for", "if", "popd", "printf", "pushd",
    "pwd", "set", "sleep", "test", "then", "true",
)  # fmt: skip
WRAPPERS = ("!", "command", "do", "else", "env", "nice", "rtk", "sudo", "then", "time", "xargs")


def unwrap(text: str) -> tuple[str, int | None]:
    """Split the command's own output from what Claude Code, Codex or pi put around it, which may name the exit code."""
    if text.startswith("Exit code "):
        first, _, rest = text.partition("\n")
        if (code := _number(first.removeprefix("Exit code "))) is not None:
            return rest, code
    if text.startswith(CODEX_HEADER) and (end := text.find("\nOutput:", 0, 20_000)) >= 0:
        codes = re.findall(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})$", text[:end])
        return text[end + len("\nOutput:") :].removeprefix("\n"), int(codes[-1]) if codes else None
    rest, _, last = text.rstrip().rpartition("\n")
    if last.startswith(PI_TRAILER) and (code := _number(last.removeprefix(PI_TRAILER))) is not None:
        return rest.removeprefix("(no output)"), code
    return text, None


def _number(text: str) -> int | None:
    digits = text.strip().removeprefix("-")
    return int(text) if digits.isascii() and digits.isdigit() and len(digits) < 11 else None


def hides_status(command: str) -> bool:
    """Whether exit code 0 can hide a failure: `make | tail`, `make || true`, `make; echo done`."""
    return any(mark in command.strip() for mark in "|;\n") and len(_stages(command, "|;\n")) > 1


def readers(command: str) -> list[str]:
    """The programs of a command that does nothing but read. Empty if it runs anything else."""
    found = []
    for words in _stages(command, "|;\n&"):
        while words and (words[0] in WRAPPERS or "=" in words[0]):
            words = words[1:]
        program = words[0].removeprefix("/usr").removeprefix("/bin/") if words else ":"
        if _reads(program, words[1:]):
            found.append(program)
        elif program not in QUIET:
            return []
    return found


def _reads(program: str, arguments: list[str]) -> bool:
    if program == "git":
        return any(word in GIT_READERS for word in arguments[:3])
    if program == "gh":
        return arguments[:1] in (["issue"], ["api"], ["search"]) or arguments[:2] in (["pr", "view"], ["pr", "diff"])
    return (program in READERS and ">" not in arguments) or "pydoc" in arguments[:2] or arguments[:1] == ["--explain"]


def _stages(command: str, separators: str) -> list[list[str]]:
    """The words of each simple command, less quoted text, here-documents and redirections."""
    command = command[:20_000].replace("\\\n", " ")
    if "<<" in command:
        command = re.sub(HERE_DOCUMENT, r"\3", command)
    if "'" in command or '"' in command:
        command = re.sub(r"""(?s)'[^']*'|"(?:\\.|[^"\\])*+\"""", "_", command)
    for redirection in (">&", "&>", "\\;", "\\|", "(", ")", "{", "}"):
        command = command.replace(redirection, " ")
    for separator in separators:
        command = command.replace(separator, "\n")
    return [words for stage in command.split("\n") if (words := stage.split()) and not words[0].startswith("#")]
