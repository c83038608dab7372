"""Reading an intent: what it asks for, what it rules out, and what is only background."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from hardwon.catalog.match.spelling import Speller
from hardwon.catalog.read.actions import LIGHT_VERBS, PLAIN_DEPLOY, Verb, verbs
from hardwon.catalog.read.words import FILLER, content, split, word_set
from hardwon.text.plain import one_line

LONGEST_INTENT = 1000  # characters; a request is a sentence or two
Role = Literal["main", "aside", "denied"]

_BREAK = re.compile(r"[,;!?()\n]|[.:](?:\s|$)|\s[-–—]+\s|\b(?:but|then)\b|\band\b(?=\s+(?:do not|leave|keep)\b)")
_DENIES = re.compile(
    r"\b(?:do not|never|not|without(?= \w+ing)|instead of|rather than|no need to|except|skip|leave|keep(?= its))\b"
)
_EXPLAINS = re.compile(r"\b(?:so|without|because|before|after|since|in case|when|while|until|if|once|ahead of)\b")
_UNWANTED = re.compile(r"\b(?:do not|no longer) (?:need|want|use)\b(?! to)")
_QUESTION = re.compile(
    r"(?:(?:and|so|hi|hey),? )?(?:why|who|did|does|has|is|are|was|should|explain|describe|compare)\b"
)
_HOW_TO = re.compile(r"(?:\w+,? )?(?:what|when|where|which|how|tell me)\b")  # a request, if a command follows
_FILE = re.compile(r"(?:(?:run|execute|apply) )?(?:the )?(\S+\.ya?ml)(?: playbook)?")
_WISHES = word_set("need needs want wants like get have should must be")
_DETERMINERS = word_set("a an the my our its their this that last latest of from for s")
_TOWARDS = word_set("to on in into onto for against")


class Intent(Struct, frozen=True, kw_only=True):
    text: str
    """In the catalog's spelling, without what it rules out."""
    actions: tuple[str, ...] = ()
    """What its verb can mean; empty if it has none that is known."""
    action_is_guess: bool = False
    verb: str = ""
    denied_actions: frozenset[str] = frozenset()
    environment: str | None = None
    denied_environments: frozenset[str] = frozenset()
    subject: tuple[str, ...] = ()
    """The words of the request, less its verb, environment and filler."""
    head: tuple[str, ...] = ()
    """Those of them that come before a preposition: the thing acted on."""
    background: tuple[str, ...] = ()
    """The words of the other clauses."""
    opening: str = ""
    """The request's first word, if that may be a verb that no table knows."""
    file: str = ""
    """If all that it says is "run site.yml"."""
    has_number: bool = False
    is_question: bool = False
    is_plain: bool = False
    """One clause with one verb and at most one environment."""
    further: tuple[str, ...] = ()
    """The actions that it asks for besides: "update the kernel and reboot"."""

    @property
    def names_a_deploy(self) -> bool:
        return self.verb in PLAIN_DEPLOY


class _Clause(Struct, frozen=True):
    role: Role
    words: list[str]
    verbs: list[Verb]


def intent_hash(text: str) -> str:
    """The SHA-256 of an intent, whatever its case and spacing."""
    normalised = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return hashlib.sha256(normalised.encode("utf-8", "replace")).hexdigest()


def read_intent(text: str, speller: Speller, environments: Mapping[str, str]) -> Intent:
    """`environments` maps each spelling of an environment to its name."""
    plain = _plain(text[:LONGEST_INTENT])
    spelt: list[tuple[Role, list[str]]] = [(role, speller.respell(split(part))) for role, part in _parts(plain)]
    clauses = [_Clause(role, words, list(verbs(words))) for role, words in spelt if words]
    requests = sorted(_requests(clauses), key=_precedence)
    wanted = [clause for clause in clauses if clause.role != "denied"]
    denied = [clause for clause in clauses if clause.role == "denied"]
    rank, clause, verb = requests[0] if requests else (0, _fullest(wanted), Verb((), ()))
    # In a sentence, a verb that is no command may be just a word: "give pods volumes from the NFS export".
    is_guess = rank > 0 and len(content(plain.split())) > 3
    rest = [word for place, word in enumerate(clause.words) if is_guess or place not in verb.places]
    rest = rest[1:] if rest and rest[0] in LIGHT_VERBS else rest
    if verb.actions == ("restore",):  # "from the backup" goes without saying, and would suit every restore
        rest = [word for word in rest if not any("backup" in said.actions for said in verbs([word]))]
    others = [word for other in wanted if other is not clause for word in other.words]
    head, subject, background = (
        [w for w in content(ws) if w not in environments] for ws in (_head(rest), rest, others)
    )
    named = _environments(rest, environments) or _environments(others, environments)
    further = tuple(v.actions[0] for rank, _, v in requests if rank == 0 and set(v.actions).isdisjoint(verb.actions))
    return Intent(
        text=", ".join(" ".join(clause.words) for clause in wanted),
        has_number=any(word.isdigit() for word in clause.words),
        actions=verb.actions,
        action_is_guess=is_guess,
        verb=clause.words[verb.places[0]] if verb.places else "",
        denied_actions=frozenset(a for c in denied for v in c.verbs[:1] for a in v.actions) - set(verb.actions),
        environment=named[0] if named and not _names_both(rest, environments) else None,
        denied_environments=frozenset(name for c in denied for name in _environments(c.words, environments)),
        # "the wiki is down, restart it": the subject is in the other clause.
        subject=tuple(subject or background),
        head=tuple(head or subject or background),
        background=tuple(background if subject else ()),
        opening="" if verb.actions or len(subject) < 2 or clause.words[0] in FILLER else subject[0],
        is_question=bool(_QUESTION.match(plain) or (_HOW_TO.match(plain) and all(rank for rank, _, _ in requests))),
        file=file[1] if (file := _FILE.fullmatch(plain)) else "",
        is_plain=len(clauses) == 1 and len(named) < 2 and len(requests) > 0 and not further,
        further=further,
    )


def _plain(text: str) -> str:
    text = re.sub(r"\b(?:don|doesn|didn|won|shouldn|mustn)['’]?t\b", "do not", text, flags=re.I)
    text = re.sub(r"(?<=\w)['’](?:s|d|ve|ll|re|m)\b", "", text)
    text = re.sub(r"\bdo not forget to |\b(?:stop|disable) and (?=remove|delete|uninstall)", "", one_line(text).lower())
    if not any(verbs(split(text))):
        text = re.sub(r"^((?:[\w-]+ ){1,2})(up|down)$", r"bring \1\2", text)
    return _UNWANTED.sub("remove", text)


def _parts(text: str) -> Iterator[tuple[Role, str]]:
    for sentence in _BREAK.split(text):
        # "the disk is full, so prune it" asks, and ", so that" explains.
        sentence = re.sub(r"^\s*so\b(?! (?:that|we|i|it|they|the)\b)", "", sentence)
        allowed, *denials = _DENIES.split(sentence)
        # "is not running" describes; it forbids nothing.
        describes = bool(re.search(r"\b(?:is|are|was|has|it)\s*$", allowed))
        main, *asides = _EXPLAINS.split(allowed)
        yield "main", main
        for aside in [*asides, *(denials if describes else ())]:
            yield "aside", aside
        for denial in () if describes else denials:
            yield "denied", denial


def _requests(clauses: Sequence[_Clause]) -> Iterator[tuple[int, _Clause, Verb]]:
    """Each verb that may be the request, with a rank: 0 for a command, up to 3 for a noun in an aside."""
    for clause in clauses:
        for verb in clause.verbs if clause.role != "denied" else ():
            before, word = clause.words[: verb.places[0]], clause.words[verb.places[0]]
            if word.endswith("ed") and word != "seed" and _WISHES.isdisjoint(before):
                continue  # "it got removed" asks for nothing; "I want it removed" does
            is_noun = not _DETERMINERS.isdisjoint(before[-2:]) or (word.endswith("s") and len(verb.places) == 1)
            leading = before[:-1] if before and before[-1].endswith("ly") else before
            is_command = not is_noun and (not content(leading) or leading[-1] in ("and", "to", "please"))
            yield (0 if is_command else 1) + (2 if clause.role == "aside" else 0), clause, _meant(clause, verb)


def _precedence(request: tuple[int, _Clause, Verb]) -> tuple[int, bool]:
    """Without a command, a closing verb counts: "snapshot check" is a check."""
    rank, clause, verb = request
    return rank, not (rank and verb.places[0] == len(clause.words) - 1)


def _meant(clause: _Clause, verb: Verb) -> Verb:
    """In "create a backup" the noun is the action."""
    if clause.words[verb.places[0]] in LIGHT_VERBS and len(verb.places) == 1:
        head = _head(clause.words[verb.places[0] + 1 :])
        for later in clause.verbs:
            if later.places[0] == verb.places[0] + len(head) and head:
                return later
    return verb


def _fullest(clauses: Sequence[_Clause]) -> _Clause:
    """Without a verb, the request is the last main clause that says anything."""
    said = [clause for clause in clauses if content(clause.words)]
    return next((c for c in reversed(said) if c.role == "main"), said[0] if said else _Clause("main", [], []))


def _head(words: Sequence[str]) -> Sequence[str]:
    ends = _TOWARDS | {"from", "with", "at", "across", "over", "as", "that", "where", "which"}
    return words[: next((n for n, word in enumerate(words) if word in ends and content(words[:n])), len(words))]


def _names_both(words: Sequence[str], spellings: Mapping[str, str]) -> bool:
    """No one playbook is "prod and staging"."""
    kept = [word for word in words if word not in _TOWARDS]
    triples = zip(kept, kept[1:], kept[2:], strict=False)
    return any(one in spellings and link in ("and", "or") and other in spellings for one, link, other in triples)


def _environments(words: Sequence[str], spellings: Mapping[str, str]) -> list[str]:
    """The environments named, the destination first: "from staging to production" is about production."""
    found = []
    for place, word in enumerate(words):
        before = next((other for other in reversed(words[:place]) if other not in ("the", "our", "my")), "")
        if word in spellings:
            found.append((0 if before in _TOWARDS else 2 if before == "from" else 1, place, spellings[word]))
    return list(dict.fromkeys(name for *_, name in sorted(found)))
