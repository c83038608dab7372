"""A handover: what another agent needs to go on with the last conversation. Every line is quoted from it."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hardwon.agents.events import REWIND, Abandoned
from hardwon.archive import story
from hardwon.archive.story import Turns, line
from hardwon.errors import NotFound
from hardwon.failures.mining.purposes import Purpose, purpose_of
from hardwon.gate.events import EVIDENCE
from hardwon.search.periods import bounds
from hardwon.search.timeline import Conversation, Reader
from hardwon.signature import sign
from hardwon.store.filing import project_key
from hardwon.store.records import Records
from hardwon.store.store import Store, healing
from hardwon.text.plain import clip, count_tokens
from hardwon.text.sentences import split_sentences
from hardwon.text.shell import jobs_of
from hardwon.types.events import Event
from hardwon.types.indexed import Filter
from hardwon.types.turns import Call, Transcript

TOKENS = 1000
MOST = {"Goal": 3, "Decisions": 5, "Files changed": 12, "Commands": 6, "Dead ends": 4, "Still open": 5}
"""The sections in order, with the most lines of each."""
_GAVE_UP = re.compile(
    r"(?i)\b(?:did(?:n['’]t| not) (?:work|help|fix)|(?:I|let me|I['’]ll|I['’]ve) (?:revert|roll|back)(?:ed)?\b|dead end"
    r"|made no difference|(?:approach|attempt) (?:failed|does(?:n['’]t| not) work|won['’]t work))"
)
_OPEN = re.compile(
    r"(?i)[?？]\W*$|\b(?:still|remain(?:s|ing)|not yet|next steps?|to-?do|follow-up|pending|have(?:n['’]t| not))\b"
)
_ASIDE = (Purpose.LOOK, Purpose.PREPARE)


class Handover(Struct, frozen=True):
    conversation: Conversation
    text: str
    """Markdown, of at most 1,000 tokens."""


@healing
def handover(
    store: Store, *, project: str | None = None, since: str | None = None, until: str | None = None
) -> Handover:
    """For the last conversation of `project`, by default the current folder's, within the days given."""
    key, (since, until) = project_key(store, project), bounds(since, until)
    reader = Reader(store.records, Filter(frozenset([key]), since=since, until=until))
    if not (found := reader.newest_first()):
        raise NotFound("No conversation is known for that project and those days. `mem recent` lists them.")
    # The days choose the conversation. All of it is handed over.
    whole = Reader(store.records, Filter(frozenset([key])))
    conversation, abandoned = (
        whole.conversation(found[0]),
        Abandoned(store.records.events(REWIND, about=found[0].about)),
    )
    turns = [turn for turn in whole.turns(found[0]) if (turn.about, turn.data.line) not in abandoned]
    runs = _last_runs(turns)
    goals, decisions = _goals(turns), _decisions(store.records, found[0])
    sections = {
        "Goal": goals[:1] + [f"Later: {text}" for text in goals[1:] if text not in decisions],
        "Decisions": [text for text in decisions if text not in "".join(goals[:1])],
        "Files changed": conversation.changed,
        "Commands": [_outcome(*run) for run in runs],
        "Dead ends": _dead_ends(turns),
        "Still open": list(_still_open(turns)),
    }
    branch = f", branch {found[0].data.place.branch}" if found[0].data.place.branch else ""
    title = f"# Handover: {conversation.project} ({conversation.agent}, {conversation.time[:10]}{branch})"
    return Handover(conversation, _fitted(line(title), sections))


def _goals(turns: Turns) -> list[str]:
    """The first request, and the latest ones after it."""
    asked = [turns[number].data.text for number in story.requests(turns)]
    return [*(line(text, 500) for text in asked[:1]), *(line(text, 240) for text in asked[1:][-2:])]


def _decisions(records: Records, transcript: Event[Transcript]) -> list[str]:
    """What the gate kept and nothing has replaced: the person's first, then by worth."""
    events = records.events(EVIDENCE, project=transcript.project, about=transcript.about)
    nodes = records.nodes_with([event.id for event in reversed(events) if event.data.standing != "procedures"])
    kept = [node for node in nodes if "superseded_by" not in node.details]
    kept.sort(key=lambda node: (node.details["role"] != "user", -node.details.get("worth", 0)))
    return [line(node.text, 240) for node in kept]


def _last_runs(turns: Turns) -> list[tuple[str, Call, str]]:
    """The last run of each command that did more than look around, with its output; the newest first."""
    runs: dict[str, tuple[str, Call, str]] = {}
    for turn in reversed(turns):
        if (call := turn.data.call) and call.kind == "command" and call.outcome != "refused":
            jobs = [job for job in jobs_of(call.text) if not job.piped and purpose_of(job) not in _ASIDE]
            jobs = [job for job in jobs if not job.script and job.text.split()[:2] != ["git", "add"]]
            if name := " && ".join(" ".join((*job.setting, job.text)) for job in jobs):
                runs.setdefault(name, (name, call, turn.data.text))
    return list(runs.values())


def _outcome(name: str, call: Call, output: str) -> str:
    """A pipe into `tail` hides a failure's exit status, so the output is read too."""
    errors = sign(output, call.text, call.exit_code).key_lines
    if call.outcome == "failed" or errors:
        return f"`{line(name, 110)}` failed" + (f": {line(errors[0], 140)}" if errors else "")
    return f"`{line(name, 110)}` {'passed' if call.outcome == 'ok' else 'ran'}"


def _dead_ends(turns: Turns) -> list[str]:
    found = []
    for turn in reversed(turns):
        if (call := turn.data.call) and call.outcome == "refused" and call.kind == "command":
            found.append(f"`{line(call.text, 110)}` was not allowed to run")
        elif turn.data.role in ("agent", "user") and (gave_up := _GAVE_UP.search(turn.data.text)):
            sentences = split_sentences(turn.data.text)
            at = next((n for n, sentence in enumerate(sentences) if sentence.end > gave_up.start()), None)
            if at is not None and sentences[at].form != "code":
                # "That did not work" needs the sentences beside it.
                found.append(line(" ".join(sentence.text for sentence in sentences[max(at - 1, 0) : at + 2]), 260))
    return found


def _still_open(turns: Turns) -> Iterator[str]:
    said = [turn.data for turn in turns if turn.data.role in ("user", "agent", "tool")]
    if said and said[-1].role == "user":
        yield f"Not answered: {line(said[-1].text)}"
    elif said and (call := said[-1].call):
        yield f"It stopped while at work, after `{line(call.path if call.kind == 'edit' else call.text, 110)}`."
    if last := story.last_said(turns, "agent"):
        yield f"The agent's last message: {(opening := line(last, 400))}"
        for sentence in reversed(split_sentences(last)):
            if sentence.form in ("prose", "item") and _OPEN.search(sentence.text):
                yield from [text] if (text := line(sentence.text, 240)) not in opening else []


def _fitted(title: str, sections: dict[str, list[str]]) -> str:
    """Lines go from the end of whichever section is longest, until all fits. Its last is only shortened."""
    sections = {name: list(dict.fromkeys(lines)) for name, lines in sections.items()}
    shown = {name: lines[: MOST[name]] for name, lines in sections.items()}
    while True:
        parts = {
            name: _section(name, lines, len(sections[name]) - len(lines)) for name, lines in shown.items() if lines
        }
        if count_tokens(text := "\n\n".join([title, *parts.values()])) <= TOKENS:
            return text
        lines = shown[max(parts, key=lambda name: (len(shown[name]) > 1, count_tokens(parts[name])))]
        lines[-1:] = [] if lines[1:] else [clip(lines[0], len(lines[0]) * 3 // 4)]


def _section(name: str, lines: Sequence[str], left_out: int) -> str:
    more = [f"and {left_out} more"] if left_out and name == "Files changed" else []
    return "\n".join([f"## {name}", *(f"- {text}" for text in [*lines, *more])])
