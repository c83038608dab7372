"""What the store holds."""

from hardwon.failures.payoff import Payoff
from hardwon.interfaces.cli.failures import summary
from hardwon.interfaces.cli.terminal import Json, Project, emit, paint, plural, read_store
from hardwon.upkeep import stats as operations


def stats(project: Project = None, as_json: Json = False) -> None:
    """Show what hints were worth, the update rate and what the store holds."""
    found = operations.stats(read_store(), project)
    if as_json:
        return emit(found)
    print(_payoff(found.fixes), end="\n\n")
    rate = paint(f"Update rate {found.update_rate:.2f}", "bold")
    print(f"{rate}: evidence in {found.accepted:,} of {plural(found.chunks, 'chunk')}")
    rows = {
        "Transcripts": f"{found.transcripts:,}",
        "Nodes": ", ".join(f"{count:,} {kind}" for kind, count in found.nodes.items()) or "none",
        "Pending": ", ".join(f"{count:,} for {name}" for name, count in found.pending.items() if count) or "nothing",
        "Model use": ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in found.llm.items()),
        "Learning": "paused" if found.paused else "",
    }
    print("\n".join(f"{label:12} {value}" for label, value in rows.items() if value))
    if len(found.projects) > 1:
        print()
        for each in found.projects:
            name = paint(each.name.ljust(max(len(other.name) for other in found.projects)))
            print(f"{name}  {each.update_rate:.2f}  {each.accepted:,} of {plural(each.chunks, 'chunk')}")
    return None


def _payoff(fixes: Payoff) -> str:
    opening = paint("Hints: none yet", "bold") + ". They are counted once a conversation that got one is ingested."
    if fixes.hints:
        opening = paint(f"Hints: {fixes.helped:,} of {fixes.hints:,} helped", "bold")
        taken, helped = plural(fixes.taken, "time"), plural(fixes.helped, "time")
        opening += f". The agent took the fix {taken}, and the check then passed {helped}."
    heading = ["Failures that keep costing time:"] if fixes.costly else []
    return "\n\n".join([opening, *heading, *map(summary, fixes.costly)])
