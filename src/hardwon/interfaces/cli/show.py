"""Looking at what is stored."""

from typing import Annotated

import typer

from hardwon.archive import provenance
from hardwon.gate.why import why as explain
from hardwon.interfaces.cli.nodes import indented, print_node, where
from hardwon.interfaces.cli.terminal import Json, NodeId, Project, emit, paint, read_store, say
from hardwon.store import nodes as stored
from hardwon.text.plain import clip
from hardwon.types.nodes import parse_levels


def show(
    node_id: NodeId,
    around: Annotated[int, typer.Option(min=0, help="Also print this many turns before and after it.")] = 0,
    as_json: Json = False,
) -> None:
    """Print a node with its chain of evidence, down to file and line."""
    shown = provenance.show(read_store(), node_id, around)
    if as_json:
        return emit(shown)
    print_node(shown.node)
    print(end=indented(paint(f"In {shown.label}", "dim")) + "\n" if shown.label else "")
    by_id = {node.id: node for node in shown.chain}

    def print_parents(parents: tuple[str, ...], depth: int) -> None:
        for parent in (by_id[id_] for id_ in parents if id_ in by_id):
            print()
            print_node(parent, parent.details.get("question") or clip(parent.text, 400), depth)
            print_parents(parent.parents, depth + 1)

    print_parents(shown.node.parents, 1)
    if around and not shown.around:
        say("No archived turns stand beside this node.")
    for turn in shown.around:
        print(
            "\n"
            + paint(
                f"{'>' if turn.is_source else ' '} line {turn.line}, {turn.role}", "bold" if turn.is_source else "dim"
            )
        )
        print(indented(paint(clip(turn.text, 3000))))
    return None


def why(node_id: NodeId, as_json: Json = False) -> None:
    """Explain why the gate kept a piece of evidence, or kept nothing of a passage."""
    explained = explain(read_store(), node_id)
    if as_json:
        return emit(explained)
    print(paint(f"Said by: {explained.role}, {where(explained.source)}", "dim"))
    for decision in explained.decisions:
        verdict = paint("Kept", "good") if decision.accepted else paint("Not kept", "bad")
        print(f"\n{verdict} by the {paint(decision.gate)} gate: {paint(decision.reason)}")
        for node in decision.evidence:
            print(indented(f"{paint(node.standing, 'level')} {paint(node.id[:8], 'dim')} {paint(node.text)}"))
        if not decision.evidence:
            print(indented(paint(clip(decision.text, 600))))
    if not any(decision.accepted for decision in explained.decisions):
        print("\nIt is still in the archive, where `mem query` finds it. To put it in memory, use `mem remember`.")
    return None


def export(
    level: Annotated[str, typer.Option(help="Any of L0,L1,L2,T,R, or all.")] = "all",
    project: Project = None,
) -> None:
    """Print the live nodes as JSON Lines."""
    for node in stored.export(read_store(), parse_levels(level), project):
        emit(node)
