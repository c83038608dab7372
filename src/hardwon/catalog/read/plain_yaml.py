"""YAML as Ansible writes it, read as plain lists, dicts and strings. No tag is ever constructed."""

from typing import Any

from hardwon.errors import HardwonError

MOST_VALUES = 200_000  # a few lines of aliases can unfold into billions


def load(text: str, first_line: int = 1) -> Any:
    """The first document that holds anything. Encrypted values are left empty, and `!unsafe` ones lose their Jinja."""
    from ruamel.yaml import YAML, YAMLError

    try:
        documents = [_Unfolding().plain(node) for node in YAML(typ="safe", pure=True).compose_all(text)]
    except YAMLError as error:
        raise HardwonError(_complaint(error, text, first_line)) from None
    except (RecursionError, AssertionError, ValueError, OverflowError):  # ruamel asserts on an unknown %YAML version
        raise HardwonError(f"line {first_line}: this YAML is nested too deeply, or is of an unknown version") from None
    return next((document for document in documents if document), None)


def _complaint(error: Exception, text: str, first_line: int) -> str:
    # The library's own message quotes the line, which may hold a credential.
    problem = getattr(error, "problem", None) or getattr(error, "reason", None) or "not valid YAML"
    context = getattr(error, "context", None) or ""
    # An open quote is noticed at the end of the file, but the mistake is where it opens.
    mark = getattr(error, "context_mark" if "scanning" in context else "problem_mark", None)
    line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
    return f"line {line + first_line}: {problem} {context}".strip()


class _Unfolding:
    def __init__(self) -> None:
        self._values = 0

    def plain(self, node: Any) -> Any:
        self._values += 1
        if self._values > MOST_VALUES:
            raise HardwonError(f"line {node.start_mark.line + 1}: it holds over {MOST_VALUES:,} values")
        if node.id == "sequence":
            return [self.plain(item) for item in node.value]
        if node.id == "mapping":
            own = {str(self.plain(key)): self.plain(value) for key, value in node.value}
            merged = [item for item in listed(own.pop("<<", None)) if isinstance(item, dict)]
            return {key: value for mapping in (*reversed(merged), own) for key, value in mapping.items()}
        tag = str(node.tag)
        if tag.startswith("!vault") or tag.endswith(":null"):
            return ""
        return node.value.replace("{{", "").replace("{%", "") if tag == "!unsafe" else node.value


def listed(value: Any) -> list[Any]:
    """Ansible takes one item wherever it takes a list."""
    return value if isinstance(value, list) else [value] if value else []


def mappings(value: Any) -> list[dict[str, Any]]:
    return [item for item in listed(value) if isinstance(item, dict)]


def strings(value: Any) -> list[str]:
    return [item for item in listed(value) if isinstance(item, str) and item]
