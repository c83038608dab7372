"""Playbooks and skills: the catalog, matching, and drafts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from hardwon.catalog.types import MOST_SKILLS, SKILL_BUDGET, SkillMatches
from hardwon.errors import HardwonError
from hardwon.interfaces.cli.labels import approver
from hardwon.interfaces.cli.sources import print_sources, print_sync, remove_and_print
from hardwon.interfaces.cli.terminal import (
    Batch,
    Json,
    Project,
    Yes,
    answer_batch,
    emit,
    open_store,
    paint,
    plural,
    read_store,
    say,
    text_or_stdin,
)
from hardwon.text.plain import clip

if TYPE_CHECKING:
    from hardwon.catalog.playbook_types import MappingResult

catalog = typer.Typer(help="Add, list and remove folders of Ansible playbooks and skills.", no_args_is_help=True)
skill = typer.Typer(help="Find the skills for a task, and draft new ones from memory.", no_args_is_help=True)


Name = Annotated[str, typer.Argument(help="The catalog's name, such as `infra`.", show_default=False)]


@catalog.command()
def add(
    name: Name,
    path: Annotated[str, typer.Argument(help="A folder that holds playbooks, skills or both.", show_default=False)],
    exclude: Annotated[list[str] | None, typer.Option(help="Leave these out, as in .gitignore. Repeatable.")] = None,
    as_json: Json = False,
) -> None:
    """Register a folder and read it. `mem source sync` reads it again."""
    from hardwon.sources.manage import add_source

    report = add_source(open_store(), name, {"type": "catalog", "path": path, "exclude": exclude}, embed=False)
    print_sync(report, as_json)
    if not any(source.added or source.changed or source.unchanged for source in report.sources):
        say(f"mem: {path} holds no playbook (a list of plays with `hosts`) and no SKILL.md.")


@catalog.command("list")
def list_catalogs(
    name: Annotated[str | None, typer.Argument(help="Show what was read from this one.", show_default=False)] = None,
    as_json: Json = False,
) -> None:
    """List the catalogs, or the playbooks and skills of one."""
    from hardwon.catalog.entries import catalog_entries

    if name is None:
        return print_sources("catalog", as_json, "There is no catalog yet. Add one with `mem catalog add NAME PATH`.")
    entries = catalog_entries(read_store(), name)
    if as_json:
        return emit({"entries": entries})
    shown = ("action", "service", "environment", "name")
    rows = [(entry["kind"], " ".join(filter(None, map(entry.get, shown))), entry["path"]) for entry in entries]
    for kind, label, path in rows:
        print(f"{kind:9}{paint(clip(label, 40)):41}{paint(path, 'dim')}")
    return None


@catalog.command()
def remove(name: Name, as_json: Json = False) -> None:
    """Stop matching a catalog. Its files stay as they are."""
    remove_and_print(name, "catalog", as_json)


def match(
    text: Annotated[str | None, typer.Argument(help='What you want done, such as "back up the wiki".')] = None,
    confirm: Annotated[str | None, typer.Option(metavar="PATH", help="This playbook is the one for TEXT.")] = None,
    reject: Annotated[str | None, typer.Option(metavar="PATH", help="This playbook is not the one for TEXT.")] = None,
    as_json: Json = False,
    batch: Batch = False,
) -> None:
    """Name the playbook that does something. It is never run."""
    from hardwon.catalog.playbooks import task_mapper

    if batch and (confirm or reject):
        raise HardwonError("--confirm and --reject are about one intent. Leave out --batch.")
    mapper = task_mapper(read_store())
    if batch:
        return answer_batch(lambda request: mapper.match(request.text))
    intent = text_or_stdin(text)
    if reject is not None:
        say(f"Rejected for this intent: {mapper.reject(intent, reject).path}")
    if confirm is not None:
        say(f"Confirmed for this intent: {mapper.confirm(intent, confirm).path}")
    if as_json:
        return emit(mapper.match(intent))
    return None if confirm or reject else _print_match(mapper.match(intent))


def _print_match(result: MappingResult) -> None:
    if result.path:
        print(paint(result.path, "bold"))
        needs = f"; needs {', '.join(result.required_vars)}" if result.required_vars else ""
        return print(paint(f"{result.method}, confidence {result.confidence:.2f}{needs}", "dim"))
    print(paint(result.suggestion))
    if near := [other for other in result.alternatives if other.confidence >= 0.01]:
        print(paint("\nNearest:", "dim"))
        print("\n".join(f"  {other.confidence:.2f}  {paint(other.path)}" for other in near))
    return None


@skill.command("match")
def match_skills(
    text: Annotated[str | None, typer.Argument(help="The task.")] = None,
    k: Annotated[
        int, typer.Option("-k", min=1, help="How many, apart from those that the last one requires.")
    ] = MOST_SKILLS,
    budget: Annotated[int, typer.Option(min=1, help="The most tokens that their files may have.")] = SKILL_BUDGET,
    as_json: Json = False,
    batch: Batch = False,
) -> None:
    """Find the few skills that a task needs."""
    from hardwon.catalog.skills import skill_matcher

    matcher = skill_matcher(read_store())
    if batch:
        return answer_batch(lambda request: matcher.match(request.text, k=k, budget=budget))
    found = matcher.match(text_or_stdin(text), k=k, budget=budget)
    return emit(found) if as_json else _print_skills(found)


def _print_skills(found: SkillMatches) -> None:
    for hit in found.skills:
        facts = plural(hit.tokens, "token") + (f", required by {hit.required_by}" if hit.required_by else "")
        print(f"{paint(hit.name, 'bold')}  {paint(facts, 'dim')}")
        print(f"  {paint(clip(hit.description, 110))}\n  {paint(hit.path, 'dim')}")
    if found.suggestion:
        print(paint(found.suggestion))


@skill.command()
def draft(
    origin: Annotated[str, typer.Option("--from", help="A standing query, such as `procedures`, or a case's id.")],
    project: Project = None,
    about: Annotated[str, typer.Option(help="Take only what mentions one of these words, such as `release`.")] = "",
    write: Annotated[bool, typer.Option("--write", help="Have the configured model word it, under checks.")] = False,
    yes: Yes = False,
    name: Annotated[str | None, typer.Option(help="The skill's name.", show_default=False)] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print it and store nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Draft a SKILL.md from what is remembered. No agent gets it until you accept it."""
    from hardwon.catalog.drafts.drafting import draft_skill

    approve = approver(yes) if write else None
    drafted = draft_skill(
        read_store(), origin, project=project, about=about, name=name, dry_run=dry_run, approve=approve
    )
    if as_json:
        return emit(drafted)
    print(paint(drafted.text.rstrip() if dry_run else drafted.path))
    return None if dry_run else say(f"Read it, then run `mem skill accept {drafted.name}`.")


@skill.command()
def accept(
    name: Annotated[str, typer.Argument(help="A draft's name.")],
    to: Annotated[
        list[str] | None, typer.Option(metavar="FOLDER", help="In place of `~/.agents/skills` and `~/.claude/skills`.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy a draft into the agents' skill folders. Nothing is overwritten."""
    from hardwon.catalog.drafts.drafting import accept_skill

    accepted = accept_skill(open_store(), name, to or ())
    if as_json:
        return emit(accepted)
    print(paint("\n".join(accepted.paths)))
    return say(f'It is in the catalog "{accepted.catalog}" now.')
