"""How the configured model is doing, told without calling it."""

from hardwon.agents.headless import billing_warning, is_installed
from hardwon.gate.llm.usage import ModelUsage, latest_failure, llm_settings, model_usage
from hardwon.store.store import Store


def model_health(store: Store) -> tuple[str, str]:
    """A summary of its use, and what needs the person's attention, if anything does."""
    llm = llm_settings(store)
    if not llm.configured:
        wanted = llm.curate or llm.gate
        return "none, so nothing is sent", "Set llm.agent, or llm.url and llm.model." if wanted else ""
    indexed = bool(store.backend.current())  # or reading would build the index
    used, failure = (model_usage(store), latest_failure(store)) if indexed else (ModelUsage(), "")
    summary = (
        f"{llm.recipient}; calls {used.calls:,}, failures {used.failures + used.malformed:,}, tokens {used.tokens:,} "
        f"({used.tokens_today:,} of today's {llm.daily_tokens:,})"
    )
    if llm.agent and not is_installed(llm.agent):
        return summary, f"{llm.agent} is not on the PATH. Install it, or change llm.agent."
    if failure:
        return summary, f"The last call failed: {failure}."
    return summary, billing_warning(llm.agent) if llm.agent else ""
