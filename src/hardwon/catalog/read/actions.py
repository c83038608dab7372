"""What can be done to a service, and the ways to say it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hardwon.catalog.read.words import stem, table, word_set

UNSTATED = "run"
LONGEST_GAP = 6

# Other words may stand inside a phrase ("tear the old wiki down"). A phrase in two rows can mean either.
PHRASES = table("""
    deploy: deploy, deployment, redeploy, install, installation, reinstall, setup, set up, roll out, rollout, provision,
        configure, reconfigure, spin up, stand up, bring up, launch, ship, release, publish, push, build, rebuild,
        create, add, bootstrap, init, onboard, join, register, grant, issue, generate, get running, put on, get onto,
        manage
    remove: remove, removal, uninstall, delete, destroy, teardown, tear down, decommission, get rid, take away,
        take out, take down, take off, rip out, drop, nuke, retire, offboard, deprovision, deregister, revoke, purge,
        wipe, erase, kill, kick out, terminate, rm, must go, can go, want gone
    start: start, fire up, bring up, bring back, bring back up, bring online, boot, wake, power on, power up, turn on,
        switch on, launch, resume, get running, spin up
    stop: stop, shutdown, shut down, shut off, halt, kill, power off, power down, turn off, switch off, take offline,
        take down, bring down, spin down, pause, suspend, terminate
    restart: restart, reboot, bounce, reload, recycle, power cycle
    enable: enable, reenable, activate, turn on, switch on, put into, put in, enter, login, log in
    disable: disable, deactivate, turn off, switch off, pause, suspend, lift, take out of, bring out of, exit, logout,
        log out
    backup: backup, back up, dump, snapshot, archive, save, export, take copy, make copy
    restore: restore, recover, recovery, import, bring back, get back, put back, load dump, load backup
    upgrade: upgrade, update, patch, bump, bring up to date, move version, move release, refresh
    rollback: rollback, roll back, revert, downgrade, undo, go back, back out, put back, switch back
    renew: renew, renewal, rotate, rotation, refresh, reissue, regenerate, replace, reset, change
    clean: clean, cleanup, clean up, clear, prune, purge, flush, wipe, empty, vacuum, reclaim, free up, tidy
    check: check, healthcheck, health, verify, validate, validation, audit, scan, ping, report, inspect, list, show,
        gather, collect, smoke test, diagnose
    migrate: migrate, migration, move
    sync: sync, resync, synchronise, synchronize, mirror, replicate, copy, clone
    grow: grow, scale up, scale out, expand, extend, increase, resize, scale
    shrink: shrink, scale down, scale in, take out of, reduce, decrease, resize, scale
    drain: drain, cordon, evacuate, take out of
    undrain: resume, put back, bring back
    failover: failover, fail over, switchover, promote
    failback: failback, fail back, demote
    lock: lock, seal
    mount: mount, attach
    unmount: umount, detach
""")
NEIGHBOURS = table("""
    deploy: start, enable, upgrade, mount, grow
    start: enable, restart, undrain
    stop: disable, drain
    remove: clean, shrink
    upgrade: renew, migrate
    restore: rollback
    disable: lock, drain
    enable: unlock, undrain
    backup: sync
    migrate: sync
""")
"""Actions that one playbook may serve both of: whoever says "update the blog" may mean its deploy."""
OPPOSITES = table("""
    deploy: remove, stop, disable, rollback, shrink
    start: stop, disable, remove
    enable: disable, stop, remove
    backup: restore, remove
    upgrade: rollback, remove
    grow: shrink, remove
    failover: failback
""")

PLAIN_DEPLOY = frozenset({"deploy", "redeploy", "install", "reinstall", "setup", "set", "roll", "provision", "spin"})
"""First words of the phrases that mean a deploy and nothing else. "Add" and "create" depend on their object."""

LIGHT_VERBS = frozenset({"make", "take", "do", "run", "apply", "perform", "create", "trigger", "kick", "start"})
"""They leave the action to a noun: "create a backup" is no deploy."""

_MOSTLY_NOUNS = frozenset(map(stem, word_set("boot change issue list log login mirror register report ship show")))
"""Verbs only where a command starts: "list the users", but not "mailing list" or `pxe-boot.yml`."""
_INFLECTED = re.compile(r"((?<![eo]r)s|ed|ing)$")
_BEFORE_A_COMMAND = word_set("and just now please pls to we you")


class Verb(Struct, frozen=True):
    """A phrase found in a list of words."""

    actions: tuple[str, ...]
    places: tuple[int, ...]


def _phrases_by_first_stem() -> dict[str, dict[tuple[str, ...], list[str]]]:
    index: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for action, phrases in PHRASES.items():
        for first, *rest in (map(stem, phrase.split()) for phrase in phrases):
            index[first][tuple(rest)] += [action] * (action not in index[first][tuple(rest)])
    return dict(index)


_INDEX = _phrases_by_first_stem()
VERB_WORDS = frozenset(word for phrases in PHRASES.values() for phrase in phrases for word in phrase.split())


def verbs(words: Sequence[str]) -> Iterator[Verb]:
    """The phrases in `words` from left to right, the longest and then the tightest at each place."""
    taken: set[int] = set()
    for start in range(len(words)):
        if start not in taken and (verb := _verb_at(words, start)):
            taken.update(verb.places)
            yield verb


def _verb_at(words: Sequence[str], start: int) -> Verb | None:
    word = words[start]
    # "exporter" and "manager" have the stems of verbs too.
    if not (VERB_WORDS & {word, word.removeprefix("un")} or _INFLECTED.search(word)):
        return None
    first = stem(word)
    if first in _MOSTLY_NOUNS and not _stands_as_verb(words, start):
        return None
    if first not in _INDEX:
        # "unlock" and "unseal" undo what "lock" and "seal" do.
        undone = _INDEX.get(stem(word[2:]), {}).get(()) if first.startswith("un") else None
        return Verb(tuple(map(_undoing, undone)), (start,)) if undone else None
    found = [
        Verb(tuple(actions), places)
        for rest, actions in _INDEX[first].items()
        if (places := _follow(words, start, rest))
    ]
    return min(found, key=lambda verb: (-len(verb.places), verb.places[-1]), default=None)


def _stands_as_verb(words: Sequence[str], place: int) -> bool:
    opens = place == 0 or words[place - 1] in _BEFORE_A_COMMAND
    return opens and place < len(words) - 1 and not words[place].endswith("s")


def _undoing(action: str) -> str:
    return {"deploy": "remove", "stop": "start", "disable": "enable"}.get(action, "un" + action)


def _follow(words: Sequence[str], start: int, rest: Sequence[str]) -> tuple[int, ...] | None:
    places = [start]
    for wanted in rest:
        window = range(places[-1] + 1, min(places[-1] + 2 + LONGEST_GAP, len(words)))
        place = next((place for place in window if stem(words[place]) == wanted), None)
        if place is None:
            return None
        places.append(place)
    return tuple(places)


def are_neighbours(one: str, other: str) -> bool:
    return other in NEIGHBOURS.get(one, ()) or one in NEIGHBOURS.get(other, ())


def are_opposites(one: str, other: str) -> bool:
    return any(b in OPPOSITES.get(a, ()) or b == f"un{a}" for a, b in ((one, other), (other, one)))
