"""The configured model, the tokens that it has cost, and the day's budget."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import astuple, replace

from hardwon.agents.headless import billing_warning
from hardwon.config import did_you_mean
from hardwon.errors import ConfigError
from hardwon.gate.llm.events import USAGE, Usage, UsageData
from hardwon.gate.llm.loop import Loop
from hardwon.models.chat import HEADLESS_AGENTS, Llm
from hardwon.store.store import Store
from hardwon.types.events import SHARED, new_id, now


class ModelUsage(Usage):
    tokens_today: int = 0
    """Since midnight, UTC."""


class Meter:
    """A loop within the day's budget, whose usage reaches the log as `usage` events."""

    def __init__(self, store: Store, llm: Llm, budget: int | None = None) -> None:
        self._store, self._logged = store, astuple(Usage())
        self.budget = max(llm.daily_tokens - model_usage(store).tokens_today, 0) if budget is None else budget
        self.loop = Loop(llm, self.budget)

    def log(self) -> None:
        """The event names no source, so forgetting a transcript does not make its tokens unspent."""
        counts = astuple(self.loop.usage)
        if counts != self._logged:
            new = UsageData(*(count - logged for count, logged in zip(counts, self._logged, strict=True)))
            new.failure, self.loop.failure = self.loop.failure, ""
            self._store.append(SHARED, [USAGE.draft(new_id(), new, self.loop.llm.name, time=now())])
            self._logged = counts


@contextmanager
def metered(store: Store, llm: Llm, budget: int | None = None) -> Iterator[Meter]:
    if llm.agent and (warning := billing_warning(llm.agent)):
        store.reporter.warn(warning)
    meter = Meter(store, llm, budget)
    try:
        yield meter
    finally:
        meter.log()


def model_usage(store: Store) -> ModelUsage:
    events, today = store.records.events(USAGE), now()[:10]
    totals = (sum(getattr(event.data, count) for event in events) for count in Usage.__struct_fields__)
    tokens_today = sum(event.data.tokens for event in events if event.time.startswith(today))
    return ModelUsage(*totals, tokens_today=tokens_today)


def latest_failure(store: Store) -> str:
    """Why the model failed when it was last used; empty if it did not."""
    return next((event.data.failure for event in reversed(store.records.events(USAGE))), "")


def llm_settings(store: Store) -> Llm:
    return store.config.section("llm", Llm)


def required_llm(store: Store, model: str = "", *, agent: str = "") -> Llm:
    """The `llm` section, which must name an agent or an endpoint. `model` and `agent` replace what it names."""
    llm = llm_settings(store)
    if agent and agent != llm.agent:
        if agent not in HEADLESS_AGENTS:
            raise ConfigError(f'hardwon cannot ask "{agent}"{did_you_mean(agent, HEADLESS_AGENTS)}.')
        llm = replace(llm, agent=agent, url="", model="")
    llm = llm if model in ("", llm.name) else replace(llm, model=model)
    if not llm.configured:
        raise ConfigError(f"No model is configured. Set llm.agent, or llm.url and llm.model, in {store.config.path}.")
    return llm
