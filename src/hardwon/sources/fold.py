"""Level R: a document's sections, and in the vault a list of each source's pages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hardwon.ids import stable_id
from hardwon.store.features import Fold
from hardwon.store.records import Records
from hardwon.store.vault.markup import escape, note, safe_name
from hardwon.types.documents import DOCUMENT, DocumentData
from hardwon.types.events import SHARED, Event, EventType
from hardwon.types.indexed import REFERENCE, Indexed
from hardwon.types.nodes import Node, Source

SEARCHED_DETAILS = ("tags", "correspondent", "document_type")


class _Page(Struct, frozen=True, order=True):
    """A document without its text."""

    source: str
    path: str
    title: str = ""


def build(project: str, documents: Sequence[Event[DocumentData]]) -> Iterator[Indexed]:
    from hardwon.sources.sections import split_sections

    for event in documents:
        page = event.data
        details = page.details | {"source": page.source, "event": event.id}
        details |= {"commit": page.commit} if page.commit else {}
        labels = [str(page.details[name]) for name in SEARCHED_DETAILS if name in page.details]
        has_lines = page.format != "converted"
        for number, section in enumerate(split_sections(page)):
            lines = {"end_line": section.end_line} if has_lines else {}
            node = Node(
                id=stable_id(event.id, "section", number),
                level="R",
                kind="section",
                project=project,
                text=section.text,
                source=Source(page.path, section.line if has_lines else 1),
                time=event.time,
                author=event.author,
                details=details | {"headings": list(section.headings)} | lines,
            )
            # The text begins with its headings. Counted again as context, they outweigh what is under them.
            yield Indexed(node, section.text, "\n".join(labels), section.text, event.about, REFERENCE)


def notes(records: Records, project: str) -> dict[str, str]:
    """The pages are listed and not copied: a manual would drown the memory in Obsidian's search and graph."""
    by_source: dict[str, list[_Page]] = defaultdict(list)
    for page in sorted(event.data for event in records.events(EventType(DOCUMENT.name, _Page), project=project)):
        by_source[page.source].append(page)
    folder = "" if project == SHARED or not by_source else f"projects/{safe_name(records.projects().name(project))}/"
    rendered = {}
    for source, pages in by_source.items():
        path = f"{folder}references/{safe_name(source)}.md"
        listing = "\n".join(f"- {escape(page.path)}  {escape(page.title)}".rstrip() for page in pages)
        advice = "Search these pages with `mem query --level R`."
        rendered[path] = note(path, {"source": source, "level": "R"}, f"# {escape(source)}", advice, listing)
    return rendered


FOLDS = (Fold("references", (DOCUMENT,), "about", build, notes),)
