"""What can be done to a service, and the ways to say it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hardwon.catalog.read.words import stem, table, word_set

UNSTATED = "run"
LONGEST_GAP = 6

# Other words may stand inside a phrase ("tear the old wiki down"). A phrase in two rows can mean either.
PHRASES = table("""
    deploy: deploy, deployment, redeploy, install, installation, reinstall, setup, set up, roll out, rollout, provision,
        configure, reconfigure, spin up, stand up, bring up, fire up, launch, ship, release, publish, push, host, build,
        rebuild, create, add, bootstrap, init, initialise, initialize, onboard, join, register, grant, issue, enroll,
        generate, get running, get going, get working, put on, put onto, get onto, stick on, converge, promote to,
        manage
    remove: remove, removal, uninstall, undeploy, delete, destroy, teardown, tear down, decommission, decom, get rid,
        take away, take out, take down, take off, rip out, drop, nuke, retire, offboard, deprovision, deregister,
        revoke, purge, wipe, erase, kill, ditch, dismantle, kick out, terminate, can go, trash, throw away, evict,
        want gone, need gone, must go, has to go, needs to go, do away, sunset, deinstall
    start: start, startup, fire up, bring up, bring back, bring back up, bring online, boot, wake, power on, power up,
        poweron, turn on, switch on, turn back on, switch back on, launch, resume, get running, get going, spin up
    stop: stop, shutdown, shut down, shut off, halt, kill, power off, power down, poweroff, turn off, switch off,
        take offline, take down, bring down, spin down, pause, suspend, terminate, want offline,
        need offline, want down, need down
    restart: restart, reboot, bounce, reload, cycle, recycle, give kick, power cycle, turn off on
    enable: enable, reenable, activate, reactivate, turn on, switch on, turn back on, switch back on, put into
    disable: disable, deactivate, turn off, switch off, pause, suspend, lift, take out of
    backup: backup, back up, bkp, bak, dump, snapshot, archive, save, export, take copy, make copy, keep copy
    restore: restore, recover, recovery, import, reimport, bring back, get back, put back, load backup, load dump,
        load snapshot, undelete
    upgrade: upgrade, update, patch, bump, bring up to date, get up to date, move newest, move latest, move version,
        refresh, newer version
    rollback: rollback, roll back, revert, downgrade, undo, go back, back out, put back, switch back, return previous
    renew: renew, renewal, rotate, rotation, refresh, reissue, regenerate, replace, rekey, reset, change
    clean: clean, cleanup, clean up, clear, prune, purge, flush, wipe, empty, vacuum, gc, garbage collect, reclaim,
        free up, tidy, trim, truncate, invalidate
    check: check, healthcheck, health, verify, validate, audit, scan, scrub, ping, report, inspect, list, show, gather,
        collect, smoke test, diagnose
    migrate: migrate, migration, move
    sync: sync, resync, synchronise, synchronize, mirror, replicate, copy, clone
    grow: grow, scale up, scale out, scaleup, expand, extend, enlarge, increase, raise, make bigger, resize, scale
    shrink: shrink, scale down, scale in, scale back, scaledown, reduce, decrease, lower, make smaller, resize, scale
    drain: drain, cordon, evacuate, take out of, pull out
    undrain: resume, put back, bring back
    failover: failover, fail over, switchover, switch over, promote
    failback: failback, fail back, demote
    lock: lock, lock out, ban, freeze, seal, suspend
    silence: silence, mute, snooze
    mount: mount, attach
    unmount: umount, detach
    encrypt: encrypt
    unencrypt: decrypt
    reindex: reindex, rebuild index
    seed: seed, reseed, populate, fill
    repair: repair, fix
    tune: tune, optimise, optimize
    harden: harden, secure, lock down
    benchmark: benchmark, load test, stress test
    cancel: cancel, abort
    rename: rename
""")
NEIGHBOURS = table("""
    deploy: start, enable, upgrade, harden, mount
    start: enable, restart, undrain
    stop: disable, drain, silence
    remove: clean
    upgrade: renew, migrate
    restore: rollback, repair
    disable: lock, drain, silence
    enable: unlock, undrain
    backup: sync
    migrate: sync
""")
"""Actions that one playbook may serve both of: whoever says "update the blog" may mean its deploy."""

PLAIN_DEPLOY = frozenset({"deploy", "redeploy", "install", "reinstall", "setup", "set", "roll", "provision", "spin"})
"""First words of the phrases that mean a deploy and nothing else. "Add" and "create" depend on their object."""

LIGHT_VERBS = frozenset({"make", "take", "do", "run", "apply", "perform", "create", "trigger", "kick", "start"})
"""They leave the action to a noun: "create a backup" is no deploy."""

_MOSTLY_NOUNS = frozenset(
    map(stem, word_set("boot change cycle host issue list mirror register report ship show trash"))
)
"""Verbs only where a command starts: "list the users", but not "mailing list" or `pxe-boot.yml`."""
_BEFORE_A_COMMAND = word_set("and just now please pls to we you")


class Verb(Struct, frozen=True):
    """A phrase found in a list of words."""

    actions: tuple[str, ...]
    places: tuple[int, ...]


def _phrases_by_first_stem() -> dict[str, dict[tuple[str, ...], list[str]]]:
    index: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for action, phrases in PHRASES.items():
        for first, *rest in (map(stem, phrase.split()) for phrase in phrases):
            index[first][tuple(rest)].append(action)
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
    first = stem(words[start])
    if first in _MOSTLY_NOUNS and not _stands_as_verb(words, start):
        return None
    if first not in _INDEX:
        # "unlock" and "unseal" undo what "lock" and "seal" do.
        undone = _INDEX.get(first[2:], {}).get(()) if first.startswith("un") else None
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
