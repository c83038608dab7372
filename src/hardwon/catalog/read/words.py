"""The words of playbooks and intents. The tables hold general words: the catalog names its own services."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from hardwon.text.tokens import stems

_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")


def table(text: str) -> dict[str, list[str]]:
    """Read rows of `name: one, two`, which may continue on further lines."""
    rows = re.findall(r"([\w-]+):([^:]*?)(?=\s+[\w-]+:|\s*$)", text)
    return {name: [" ".join(item.split()) for item in items.split(",")] for name, items in rows}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = word_set("""
    a about again all also am an and another any anything are as asap at away back be been being both but by can cheers
    could d did do does down each else every everywhere few for from get go going got had has have he hello her here hey
    hi him his i if in into is it its just kindly let lets like ll m me mind more much must my need needs no now of off
    ok okay on one onto or our out over per please pls plz quick quickly re really right s she should so some someone
    something somewhere still t than thank thanks that the their them then there these they thing this those to today
    tonight too up us using ve very via want wants was we were will with would you your
""")
GENERIC = word_set("""
    ansible app application box cluster component config configuration container daemon default entire environment
    everything fresh host instance job latest machine main new node play playbook role server service site software
    stack system task tool version vm whole
""")
"""They say little about which service is meant: "the plex server" is plex."""

SHELVES = word_set("""
    adhoc ansible app apps common deployments env environments envs infra infrastructure maintenance misc old operations
    ops other playbook playbooks plays scripts service services src stacks tasks tmp tools utilities utils
""")
"""Folders and file names that sort playbooks without naming anything, as in `ops/misc2.yml`."""

ENVIRONMENTS = table("""
    production: production, prod, prd, live
    staging: staging, stage, stg, preprod, preview
    development: development, dev, devel
    test: test, testing
    qa: qa
    uat: uat, acceptance
    sandbox: sandbox
""")
ENVIRONMENT_OF = {word: name for name, spellings in ENVIRONMENTS.items() for word in spellings}

_SAME = table("""
    database: db, dbs
    certificate: cert, certs, ssl, tls, https
    config: configuration, conf, cfg, settings
    user: account, accounts, login, logins
    host: server, servers, machine, machines, box, boxes, vm, vms
    password: passwd, pw, passphrase
    repository: repo, repos
    mail: email, emails
    directory: dir, folder, folders
    index: indices
    application: app, apps
    authentication: auth
    kubernetes: k8s
""")
_SAME_AS = {word: name for name, spellings in _SAME.items() for word in spellings}


def split(text: str) -> list[str]:
    """Lower-case words in order: `rotateSshKeys-v2` gives `rotate ssh keys v2`."""
    text = unicodedata.normalize("NFKC", text)
    return [
        part.casefold()
        for word in _WORD.findall(text)
        # A capital first means a product's own spelling, such as WireGuard.
        for part in (_HUMP.split(word) if word[0].islower() else [word])
    ]


@lru_cache(maxsize=50_000)
def root(word: str) -> str:
    """One form for a word's inflections and abbreviations: `certs` and `certificate` have the same root."""
    return stem(_SAME_AS.get(word, word))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Snowball's, of the word without a trailing number: `mailman3` gives `mailman`."""
    return "".join(stems([re.sub(r"(?<=[a-z]{4})\d+$", "", word)]))


GENERIC_ROOTS = frozenset(map(root, GENERIC))


def content(words: Iterable[str]) -> list[str]:
    """Without filler and numbers."""
    return [word for word in words if word not in FILLER and not word.isdigit()]
