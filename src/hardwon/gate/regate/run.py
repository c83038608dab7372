"""Running another gate over the archive. Ingest always uses the default gate; the LLM gate overrules it afterwards."""

from collections.abc import Callable, Sequence

from filelock import FileLock, Timeout
from msgspec import Struct

from hardwon.archive.chunks import archived_chunks
from hardwon.errors import ConfigError, Unavailable
from hardwon.gate.configured import default_gate, gate_weights
from hardwon.gate.guard import CycleGuard
from hardwon.gate.llm import gate_name
from hardwon.gate.llm.estimate import estimate
from hardwon.gate.llm.events import Usage
from hardwon.gate.llm.usage import Meter, llm_settings, metered, required_llm
from hardwon.gate.llm.withheld import is_withheld, refuse_if_withheld
from hardwon.gate.recording import decision_draft, evidence_drafts
from hardwon.gate.regate.by_model import ModelPass
from hardwon.gate.regate.overruling import Overruling
from hardwon.gate.regate.steps import Backlog, Batch
from hardwon.gate.regate.written import publish_memories, write_brief
from hardwon.gate.standing import queries_of
from hardwon.store.store import Store
from hardwon.types.events import SHARED, Draft, new_id

HIGHEST_RATE = 0.30
FEWEST_CHUNKS = 20
"""Below this, an update rate says little."""


class Regated(Struct):
    """The gate's standing over the chosen projects, with earlier runs; and what this run cost."""

    gate: str
    chunks: int = 0
    accepted: int = 0
    update_rate: float = 0.0
    pending: int = 0
    stopped: str = ""
    """Why the run ended early."""
    usage: Usage | None = None


def regate_default(store: Store, project: str | None = None) -> Regated:
    """With the configured weights. It also undoes the LLM gate."""
    gate, run = default_gate(gate_weights(store)), new_id()
    report = Regated(gate.name)
    with store.writing():
        guard = CycleGuard(store)
        for key in _projects(store, project):
            queries, verdicts = queries_of(store, key), Overruling(store, key)
            memory: list[Draft] = []
            archive: list[Draft] = []
            for transcript, chunks in archived_chunks(store.records, key):
                for chunk in chunks:
                    decision = guard.filter(chunk, gate.decide(chunk, queries, {}))
                    evidence = evidence_drafts(transcript.data, chunk, decision.quotes, gate.name, gate.version)
                    keep = {query.id: [e.id for e in evidence if e.data.standing == query.id] for query in queries}
                    if changes := [each for id_ in keep for each in verdicts.overrule(chunk.id, id_, keep[id_])]:
                        memory += [*evidence, *changes]
                        archive.append(
                            decision_draft(transcript.data, chunk, decision, evidence, gate.name, gate.version, run)
                        )
                    report.chunks += 1
                    report.accepted += bool(evidence)
            store.append(key, memory)
            store.append(key, archive)
    return _rated(store, report)


def regate_llm(
    store: Store,
    project: str | None = None,
    *,
    approve: Callable[[str], None],
    budget: int | None = None,
    unattended: bool = False,
) -> Regated:
    """Decide what is pending. `approve` is shown the estimate before the first call, and may raise."""
    llm, projects = required_llm(store), _sendable(store, project)
    report = Regated(gate_name(llm))
    try:
        with FileLock(store.home / "regate.lock", timeout=0), metered(store, llm, budget) as meter:
            backlogs = [Backlog(store, llm, key, retry=not unattended) for key in projects]
            work = [(backlog, backlog.batches()) for backlog in backlogs]
            if due := [(batch.chunks, batch.queries) for _, batches in work for batch in batches]:
                approve(estimate(due, llm, meter.budget))
            try:
                for backlog, batches in work:
                    _decide(store, meter, backlog, batches, unattended)
            except Unavailable as error:
                report.stopped = str(error)
    except Timeout:
        raise Unavailable("The LLM gate is running in another process. Wait for that to end.") from None
    for backlog in backlogs:
        pending = backlog.pending()
        report.pending += len(pending)
        report.chunks += len(backlog.closed - pending)
        report.accepted += len({chunk for (chunk, _), evidence in backlog.decided.items() if evidence} - pending)
    report.usage = meter.loop.usage
    return _rated(store, report)


def after_ingest(store: Store) -> None:
    """The ingest has succeeded, whatever the model does."""
    if llm_settings(store).gate:
        try:
            report = regate_llm(store, approve=store.reporter.warn, unattended=True)
        except (Unavailable, ConfigError) as error:
            return store.reporter.warn(f"The LLM gate did not run. {error}")
        if report.pending:
            cause = report.stopped or "The model's replies were of no use"
            store.reporter.warn(f"{cause}. Chunks pending for the LLM gate: {report.pending:,}. See `mem regate`.")
    return None


def pending_chunks(store: Store) -> int:
    llm = llm_settings(store)
    return sum(len(Backlog(store, llm, key, retry=True).pending()) for key in _sendable(store, None)) if llm.gate else 0


def _decide(store: Store, meter: Meter, backlog: Backlog, batches: Sequence[Batch], unattended: bool) -> None:
    if unattended and not batches:
        return
    model_pass = ModelPass(store, meter, backlog)
    if not unattended:
        model_pass.restore()
    with store.reporter.task("Asking the model", len(batches)) as advance:
        for batch in batches:
            model_pass.decide(batch)
            advance(1)
    publish_memories(store, backlog, meter.loop.llm.name)
    if batches and meter.loop.llm.brief:
        write_brief(store, backlog, meter.loop)


def _projects(store: Store, name: str | None) -> list[str]:
    projects = store.records.projects()
    return [projects.find(name)] if name else [project.key for project in projects if project.key != SHARED]


def _sendable(store: Store, name: str | None) -> list[str]:
    keys = _projects(store, name)
    if name:
        refuse_if_withheld(store, keys[0])
    return [key for key in keys if not is_withheld(store, key)]


def _rated(store: Store, report: Regated) -> Regated:
    report.update_rate = round(report.accepted / report.chunks, 4) if report.chunks else 0.0
    if report.update_rate > HIGHEST_RATE and report.chunks >= FEWEST_CHUNKS:
        store.reporter.warn(
            f"The update rate of {report.gate} is {report.update_rate:.2f}. Above {HIGHEST_RATE:.2f} a gate is keeping "
            "chatter. Measure it with `mem gate eval`."
        )
    return report
