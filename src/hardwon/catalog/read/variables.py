"""Which variables a user must supply to run a playbook."""

import re
from collections.abc import Iterator
from typing import Any

from hardwon.catalog.read.plain_yaml import mappings
from hardwon.catalog.read.plays import Contents, Files
from hardwon.catalog.read.words import word_set

_BUILT_IN = word_set("""
    and else environment false group_names groups hostvars if in inventory_dir inventory_file inventory_hostname
    inventory_hostname_short is item loop none not omit or play_hosts playbook_dir role_name role_names role_path
    role_uuid true vars
""")
_FACTS = ("ansible_", "getent_")
_EXPRESSION = re.compile(r"\{\{(.{1,500}?)\}\}", re.S)
_RAW = re.compile(r"\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}|\{#.*?#\}", re.S)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
# A name that is no attribute, filter, test, function or keyword argument.
_NAME = re.compile(r"(\|\s*|\bis\s+(?:not\s+)?)?(?<![\w.])([A-Za-z_]\w*)\b(?!\s*(?:\(|=[^=]))")
_OPTIONAL = re.compile(r"(\w+)[\w.\[\]'\"]{0,80}\s*(?:\|\s*(?:default|d)\b|is\s+(?:not\s+)?(?:un)?defined)")
_LOCAL = re.compile(r"\{%-?\s*(?:for|set)\s+([\w, ]{1,80}?)\s*(?:\bin\b|=)")


def inventory_variables(files: Files) -> set[str]:
    """The names that `group_vars`, `host_vars` and inventories define."""
    names: set[str] = set()
    for key, document in files.items():
        if re.search(r"(^|/)(group|host)_vars/", key):
            names.update(*mappings(document))
        elif re.search(r"inventor|hosts", key) and isinstance(document, dict):
            names.update(_keys(document))
    return names


def required_variables(contents: Contents, inventory: set[str]) -> list[str]:
    """Its prompts without a default, and what it uses that nothing defines."""
    text = "\n".join(_RAW.sub("", text) for text in _texts(contents.bodies))
    local = {name for names in _LOCAL.findall(text) for name in re.findall(r"\w+", names)}
    # A quoted "{{" is no expression: `{{ '{{' }} .Name {{ '}}' }}`.
    text = re.sub(r"""(['"])(\{\{|\}\})\1""", "''", text)
    known = contents.defined | inventory | local | set(_OPTIONAL.findall(text))
    used = [
        name
        for expression in _EXPRESSION.findall(text)
        for operator, name in _NAME.findall(_QUOTED.sub("''", expression))
        if not operator and name not in known and name.lower() not in _BUILT_IN and not name.startswith(_FACTS)
    ]
    return list(dict.fromkeys([*contents.prompts, *used]))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif value:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _keys(mapping: dict[str, Any]) -> Iterator[str]:
    for key, value in mapping.items():
        yield key
        if isinstance(value, dict):
            yield from _keys(value)
