"""An Obsidian vault: notes with properties, tags and wikilinks, and the documents attached to them."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from hardwon.sources.documents.files import existing_folder
from hardwon.sources.documents.folder import FolderConnector, scan_folder
from hardwon.sources.documents.formats import read_document
from hardwon.sources.documents.frontmatter import strings
from hardwon.sources.documents.markdown import lenient_frontmatter, replace_frontmatter, tags_of
from hardwon.types.documents import Document, Found

_SYNTAX = re.compile(
    r"""
      (?P<code> ^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n (?s:.*?) (?:^[ \t>]*(?P=fence)|\Z) | `[^`\n]+` )
    | (?P<comment> %%(?s:.*?)%% )                                                      # %%hidden%%
    | !?\[\[ (?P<target>[^\[\]|\n]+?) (?:\\?\|(?P<label>[^\[\]\n]*))? \]\]             # [[Note#Heading|label]]
    | (?<!\S)\#(?P<tag> (?!\d+(?![\w/-]))[^\s\#!-,.:-@\[-^`{-~]+ )                     # #ops/backup, but not #12
    | (?P<block_id> (?<!\S)\^[A-Za-z0-9-]+$ )                                          # a paragraph ^id
    """,
    re.VERBOSE | re.MULTILINE,
)
_STYLE_PROPERTIES = ("cssclasses", "cssclass", "cover")


class ObsidianConnector(FolderConnector):
    def scan(self) -> Iterator[Found]:
        read = partial(read_document, markdown=note_page)
        return scan_folder(existing_folder(self._settings.path), self._settings, self._home, read)


def note_page(key: str, path: str, text: str) -> Document:
    """The note as it reads in Obsidian. Its properties are part of the text: many notes hold nothing else."""
    properties, body_start = lenient_frontmatter(text)
    shown = [
        f"{name}: {', '.join(values)}"
        for name, value in properties.items()
        if name not in _STYLE_PROPERTIES and (values := strings(value))
    ]
    tags: list[str] = []
    links: list[str] = []

    def plain(found: re.Match[str]) -> str:
        if found["comment"] or found["block_id"]:
            return "\n" * found[0].count("\n")
        if found["tag"]:
            tags.append(found["tag"])
        if not found["target"]:
            return found[0]
        note, _, part = found["target"].partition("#")
        links.append(note.removesuffix(".md").strip())
        names = (note.rpartition("/")[2].removesuffix(".md"), "" if part.startswith("^") else part)
        return found["label"] or " > ".join(filter(None, names))

    text = _SYNTAX.sub(plain, replace_frontmatter(text, body_start, shown))
    details = {"tags": tags_of(properties, tags), "links": sorted(set(links) - {""})}
    title = PurePosixPath(key).stem
    return Document(key=key, path=path, text=text, title=title, details={k: v for k, v in details.items() if v})
