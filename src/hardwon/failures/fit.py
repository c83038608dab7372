"""Whether a fix applies to the failure at hand, beyond the equal signature. Hooks import this: standard library only.

What a fix needs is one string, so that it fits a column: `@` and where it ran, and `#` and a file, one a line.
"""

import re
from itertools import pairwise

from hardwon.text.shell import Job, jobs_of

_PLACE_FLAGS = (
    "--namespace",
    "--context",
    "--kube-context",
    "--profile",
    "--host",
    "--dbname",
    "--database",
    "--stage",
)
_CLUSTER, _DATABASE = {"-n": "--namespace"}, {"-h": "--host", "-d": "--dbname", "-D": "--dbname"}
_SHORT_FLAGS = {"kubectl": _CLUSTER, "oc": _CLUSTER, "helm": _CLUSTER, "psql": _DATABASE, "mysql": _DATABASE}
_SHORT_FLAGS |= {"redis-cli": {"-h": "--host"}, "ansible-playbook": {"-i": "--inventory", "-l": "--limit"}}
_PLACE_VARIABLES = ("_URL", "_URI", "_DSN", "HOST", "_PROFILE", "KUBECONFIG", "DATABASE", "NAMESPACE", "WORKSPACE")


def places_in(command: str) -> dict[str, str]:
    """The namespaces, hosts and databases that a command names, by the flag or variable that names them."""
    return places_named(jobs_of(command))


def places_named(jobs: tuple[Job, ...]) -> dict[str, str]:
    places = {}
    for job in jobs:
        short = _SHORT_FLAGS.get(job.program, {})
        words = [part for word in job.arguments for part in (word.split("=", 1) if word[:1] == "-" else (word,))]
        for flag, value in pairwise(words):
            if flag in short or flag in _PLACE_FLAGS or flag in short.values():
                places[short.get(flag, flag)] = value
            elif value.startswith(("postgres://", "postgresql://", "mysql://", "mongodb", "redis://")):
                places["--dbname"] = value.rpartition("@")[2]
        for word in (*job.setting, *(job.arguments if job.program == "export" else ())):
            name, equals, value = word.partition("=")
            if equals and name.endswith(_PLACE_VARIABLES):
                places[name] = value.rpartition("@")[2]
            elif found := word.startswith(("kubectl ", "oc ")) and re.search(r" (?:-n|--namespace)[ =](\S+)", word):
                places["--namespace"] = found[1]
        if job.host and job.host != "exec":
            places["host"] = job.host
    return places


def needs(places: dict[str, str] | None, files: list[str]) -> str:
    """`places` are those of the command that failed, or None if the fix holds anywhere."""
    lines = [] if places is None else [f"@{_written(places)}"]
    return "\n".join([*lines, *(f"#{name}" for name in files)])


def fits(needed: str, command: str, output: str) -> bool:
    """Does the command act on the same places, and is one of the files named? Without a command, places are unknown."""
    lines = needed.splitlines()
    files = [line[1:] for line in lines if line[0] == "#"]
    if files and not any(name in output or name in command for name in files):
        return False
    return not command or all(line[1:] == _written(places_in(command)) for line in lines if line[0] == "@")


def _written(places: dict[str, str]) -> str:
    return " ".join(f"{name}={' '.join(value.split())}" for name, value in sorted(places.items()))
