"""Searching, and measuring the search."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.interfaces.cli.nodes import indented, where
from hardwon.interfaces.cli.terminal import (
    Batch,
    Json,
    Project,
    Request,
    answer_batch,
    emit,
    open_store,
    paint,
    plural,
    read_store,
    say,
    text_or_stdin,
)
from hardwon.interfaces.cli.timeline import Since, Until
from hardwon.search.query import FUSION, HITS, STRATEGY
from hardwon.search.query import query as ask
from hardwon.types.answers import Answer
from hardwon.types.nodes import DEFAULT_LEVELS, parse_levels

WIDEST = 110
Fusion = Annotated[str, typer.Option(help="How the engines' results are joined: scores or rrf.")]
Rerank = Annotated[bool, typer.Option("--rerank", help="Reorder the best 20 with a cross-encoder (an extra).")]


def _optional(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


def query(
    text: Annotated[str | None, typer.Argument(help='A question, words, a name or a "phrase".')] = None,
    project: Project = None,
    level: Annotated[str, typer.Option(help="Any of L0,L1,L2,T,R, or all.")] = ",".join(DEFAULT_LEVELS),
    k: Annotated[int, typer.Option("-k", help="The most hits to show.")] = HITS,
    agent: Annotated[str | None, _optional("Only this agent's conversations, such as codex.", "NAME")] = None,
    standing: Annotated[str | None, _optional("Only evidence for this standing query.", "ID")] = None,
    since: Since = None,
    until: Until = None,
    strategy: Annotated[str, typer.Option(help="auto, hybrid, lexical or semantic.")] = STRATEGY,
    fusion: Fusion = FUSION,
    floor: Annotated[float | None, _optional("The relevance that an answer needs, from 0 (off) to 1.", "X")] = None,
    rerank: Rerank = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show the route, and each hit's ranks.")] = False,
    as_json: Json = False,
    batch: Batch = False,
) -> None:
    """Ask what is known about something."""
    levels, store = parse_levels(level), read_store()
    options = {"levels": levels, "k": k, "agent": agent, "standing": standing, "since": since, "until": until}
    options |= {"strategy": strategy, "fusion": fusion, "floor": floor, "rerank": rerank}
    options |= {"explain": explain or not (as_json or batch), "prefer": None if project else _project_here()}

    def answer(request: Request) -> Answer:
        found = ask(store, request.text, project=request.project or project, **options)
        if as_json or batch:
            for notice in found.notices:
                store.reporter.warn(notice)
        return found

    if batch:
        return answer_batch(answer)
    found = answer(Request(text_or_stdin(text)))
    if as_json:
        return emit(found)
    _print_answer(found, explain)
    if not found.hits and not list(store.records.projects()) and "R" not in levels:
        say("Nothing has been learnt yet: run `mem ingest`.")
    return None


def _project_here() -> str | None:
    from hardwon.store.filing import project_at

    try:
        return project_at(open_store().records.projects(), os.getcwd())
    except FileNotFoundError:  # the folder was deleted under the shell
        return None


def _print_answer(found: Answer, explain: bool) -> None:
    from hardwon.interfaces.cli.snippets import highlighted, wrapped
    from hardwon.search.answer_text import facts, nowhere, opening, quoted

    assert found.explanation
    terms = found.explanation["route"]["terms"] if found.search_strategy != "timeline" else []
    width = max(min(shutil.get_terminal_size().columns, WIDEST), 20) if sys.stdout.isatty() else None
    blocks = [paint(_route_line(found.explanation, found.search_strategy), "dim") if explain else "", opening(found)]
    for number, (hit, quote) in enumerate(quoted(found)):
        about = [paint(fact, "bad" if fact.startswith("replaced by") else "dim") for fact in facts(hit)]
        below = [paint(" · ", "dim").join(about), paint(where(hit.source), "dim")]
        if explain and "hits" in found.explanation:
            below.append(paint(_scores_line(found.explanation["hits"][number]), "dim"))
        blocks.append(highlighted(wrapped(quote, width), terms) + "\n" + indented("\n".join(filter(None, below))))
    print("\n\n".join(filter(None, [*blocks, paint("\n".join(nowhere(found)))])))
    for notice in found.notices:
        say(f"mem: {notice}")


def _route_line(explanation: dict[str, Any], ran: str) -> str:
    route = explanation["route"]
    how = f"hybrid, fused by {explanation['fusion']}" if ran == "hybrid" else ran
    how += f", {route['lexical_weight']:.0%} lexical" if ran == "hybrid" and explanation["fusion"] != "rrf" else ""
    lines = [f"route: {route['kind']} → {how}", f"terms: {' '.join(route['terms'])}"]
    if period := route["period"]:
        lines.append(f"dates: {period['words']} → from {period['since']}, before {period['until']}")
    if "floor" in explanation:
        lines.append(f"floor: {explanation['floor']:g}, best relevance {explanation['best_relevance']:.2f}")
        lines.append(f"confidence: {explanation['confidence']:.2f}")
    return "\n".join(lines)


def _scores_line(scores: dict[str, Any]) -> str:
    ranks = [
        f"{engine} #{found['rank']} ({measure} {found['score']:.2f})"
        for engine, measure in (("lexical", "BM25"), ("semantic", "cosine"))
        if (found := scores[engine])
    ]
    return " · ".join([*ranks, f"fused {scores['fused']:.3g}", f"relevance {scores['relevance']:.2f}"])


def eval(
    folder: Annotated[Path, typer.Argument(help="With corpus.jsonl, queries.jsonl and qrels.tsv, as in BEIR.")],
    k: Annotated[int, typer.Option("-k", min=1, max=100, help="The K of P@K.")] = 5,
    rerank: Rerank = False,
    as_json: Json = False,
) -> None:
    """Measure each search strategy on a set of questions with known answers."""
    from hardwon.search.evaluate import evaluate

    report = evaluate(open_store(), folder, k=k, rerank=rerank)
    if as_json:
        return emit(report)
    print(f"{plural(report.documents, 'document')}, {plural(report.questions, 'question')}\n")
    print(paint(f"{'strategy':<14}{'nDCG@10':>9}{'MRR':>8}{f'P@{k}':>8}", "bold"))
    for row in report.strategies:
        print(f"{row.strategy:<14}{row.ndcg_at_10:>9.3f}{row.mrr:>8.3f}{row.precision_at_k:>8.3f}")
    return None
