"""Prometheus metrics. Those about the store are read when they are scraped."""

import time
from collections.abc import Iterable, Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.interfaces.http.background import BackgroundJobs
from hardwon.sources.manage import list_sources
from hardwon.store.cursors import cursors, heads
from hardwon.store.store import Store
from hardwon.upkeep.stats import stats


class Metrics(Collector):
    def __init__(self, store: Store, background: BackgroundJobs) -> None:
        self._store, self._background, self._registry = store, background, CollectorRegistry()
        self.latency = Histogram(
            "hardwon_request_seconds", "Time to answer.", ["operation", "status"], registry=self._registry
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        store = self._store
        counted, sources, done = stats(store), list_sources(store), cursors(store.records)
        unread = sum(head.seq - (done[name].seq if name in done else 0) for name, head in heads(store.log).items())
        rates, synced = counted.projects, [(s.name, s.lag_seconds) for s in sources if s.lag_seconds is not None]
        jobs = [(job, not fault) for job, fault in self._background.faults.items()]
        yield _gauge("update_rate", "Accepted chunks / chunks.", "project", [(r.name, r.update_rate) for r in rates])
        yield _gauge("chunks", "Chunks that a gate has judged.", "project", [(r.name, r.chunks) for r in rates])
        yield _gauge("nodes", "Live nodes.", "kind", counted.nodes.items())
        yield _gauge("lag", "Changes yet to take in.", "projection", {"records": unread, **counted.pending}.items())
        yield _gauge("source_up", "Whether it has no problem.", "source", [(s.name, not s.problem) for s in sources])
        yield _gauge("source_age_seconds", "Since its last good sync.", "source", synced)
        yield _gauge("job_up", "Whether a background job's last run worked.", "job", jobs)


class Timing:
    """Labels come from the routes and never from the request, so callers cannot multiply the series."""

    def __init__(self, app: ASGIApp, latency: Histogram) -> None:
        self._app, self._latency = app, latency

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, noting_status)
        finally:
            operation = getattr(scope.get("route"), "name", None) or "other"
            self._latency.labels(operation, status).observe(time.perf_counter() - started)


def _gauge(name: str, meaning: str, label: str, values: Iterable[tuple[str, float]]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"hardwon_{name}", meaning, labels=[label])
    for labelled, value in values:
        family.add_metric([labelled], value)
    return family
