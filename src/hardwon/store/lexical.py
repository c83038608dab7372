"""The embedded lexical index: tantivy over our own tokens."""

import errno
import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tantivy
from tantivy import FieldType, Occur, Query

from hardwon.errors import IndexDamaged
from hardwon.store.protocols import Scored
from hardwon.text.tokens import spaced, stemmer, stems, tokens
from hardwon.types.indexed import Facets, Filter, Indexed, time_number

CONTEXT_WEIGHT = 0.3
SMALL_INDEX, STALE_SHARE = 5000, 0.05
"""Removed entries still count in BM25. A small index is refilled at once, a large one beyond this share."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="code")
    builder.add_text_field("context", tokenizer_name="code", index_option="freq")
    builder.add_text_field("tags", tokenizer_name="raw", index_option="basic")
    for name in ("high", "low", "time"):  # the id is kept as two numbers, which read far faster than stored text
        builder.add_integer_field(name, fast=True, indexed=name == "time")
    return builder.build()


class TantivyIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._schema = _schema()
        self._index: tantivy.Index | None = None
        self._loaded: tuple[int, int] | None = None
        self._links: Any = None

    def update(self, entries: Sequence[Indexed], removed: Sequence[str]) -> None:
        with self._writer() as writer:
            searcher = self._searcher()
            for id_ in [*removed, *(entry.node.id for entry in entries)] if searcher and searcher.num_docs else ():
                if searcher and searcher.doc_freq("tags", id_):
                    writer.delete_documents_by_term("tags", id_)
            for entry in entries:
                writer.add_document(_document(entry))

    def is_stale(self) -> bool:
        with self._explained():
            if not (searcher := self._searcher()):
                return False
            live = searcher.num_docs
            return searcher.doc_freq("tags", "*") - live > (0 if live < SMALL_INDEX else live * STALE_SHARE)

    def refill(self, entries: Iterable[Indexed]) -> None:
        with self._writer() as writer:
            writer.delete_all_documents()
            for entry in entries:
                writer.add_document(_document(entry))

    def scrub(self, entries: Callable[[Iterable[str]], Mapping[str, Indexed]]) -> None:
        """Removed entries stay in their segment's files. So its other entries move out, and tantivy then drops it."""
        for whole in (False, True):  # a merge that is under way can take removed entries into another segment
            with self._explained():
                searcher = self._searcher()
                if not searcher or searcher.doc_freq("tags", "*") == searcher.num_docs:
                    break
                segments = json.loads((self._folder / "meta.json").read_bytes())["segments"]
                hits = searcher.search(Query.all_query(), searcher.num_docs + 1, count=False).hits
                ids = _ids(searcher, [hit for hit in hits if whole or segments[hit[1].segment_ord]["deletes"]])
            self.update(list(entries(ids).values()), ids)
        with self._writer() as writer:
            writer.garbage_collect_files()

    def search(self, terms: Mapping[str, float], only: Filter, limit: int, phrases: Sequence[str] = ()) -> Scored:
        with self._explained():
            if not (terms and (searcher := self._searcher())):
                return []
            query = self._query(searcher, terms, only, phrases)
            # Ties must break by id, not by the order of arrival, so look beyond the cut while they go on.
            for reach in (limit + 16, limit * 20):
                hits = searcher.search(query, reach, count=False).hits
                if len(hits) < reach or round(hits[-1][0], 4) < round(hits[limit - 1][0], 4):
                    break
            scored = zip(_ids(searcher, hits), (round(score, 4) for score, _ in hits), strict=True)
            return sorted(scored, key=lambda hit: (-hit[1], hit[0]))[:limit]

    def frequencies(self, terms: Sequence[str]) -> tuple[int, list[int]]:
        with self._explained():
            if not (searcher := self._searcher()):
                return 0, [0] * len(terms)
            return searcher.num_docs, [searcher.doc_freq("words", stem) for stem in stems(terms)]

    def check(self) -> None:
        """tantivy ends each file with a CRC-32 of its content, which its Python binding never compares."""
        with self._explained():
            if not self._searcher():
                return
            for segment in json.loads((self._folder / "meta.json").read_bytes())["segments"]:
                for path in self._folder.glob(f"{segment['segment_id'].replace('-', '')}.*"):
                    content = path.read_bytes()
                    end = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
                    if f'"crc":{zlib.crc32(memoryview(content)[:end])}}}'.encode() not in content[end:]:
                        raise ValueError(f"the checksum of {path.name} does not match")

    def ids(self) -> Iterator[str]:
        with self._explained():
            searcher = self._searcher()
            hits = searcher.search(Query.all_query(), searcher.num_docs + 1).hits if searcher else []
            return iter(_ids(searcher, hits) if searcher else [])

    def _query(
        self, searcher: tantivy.Searcher, terms: Mapping[str, float], only: Filter, phrases: Sequence[str]
    ) -> Query:
        schema = self._schema
        weights = dict(zip(stems(terms), terms.values(), strict=True))
        matches = [
            (Occur.Should, Query.boost_query(Query.term_query(schema, field, stem, "freq"), weight * share))
            for field, share in (("words", 1.0), ("context", CONTEXT_WEIGHT))
            for stem, weight in weights.items()
        ]
        tests = []
        for name, allowed in only.facets.items():
            tags = [f"{name}:{value}" for value in allowed]
            # A test that every entry passes is left out, because tantivy skips weak matches only where there is none.
            if sum(searcher.doc_freq("tags", tag) for tag in tags) < searcher.doc_freq("tags", "*"):
                tests.append(Query.boolean_query([(Occur.Should, Query.term_query(schema, "tags", t)) for t in tags]))
        if only.since or only.until:
            bounds = max(time_number(only.since), 1), time_number(only.until or "9999")
            tests.append(Query.range_query(schema, "time", FieldType.Integer, *bounds, include_upper=False))
        for words in filter(None, (stems(tokens(phrase)) for phrase in phrases)):
            one_word = len(words) == 1
            tests.append(
                Query.term_query(schema, "words", words[0])
                if one_word
                else Query.phrase_query(schema, "words", [*words])
            )
        if not tests:
            return Query.boolean_query(matches)
        unscored = [(Occur.Must, Query.const_score_query(test, 0.0)) for test in tests]
        return Query.boolean_query([(Occur.Must, Query.boolean_query(matches)), *unscored])

    def _open(self, create: bool) -> tantivy.Index | None:
        if self._index is None or (create and self._links):
            self._links = self._loaded = None
            empty = (self._folder / "EMPTY").exists()
            if empty and not create:
                return None
            index = (
                tantivy.Index(self._schema, str(self._folder)) if empty else tantivy.Index.open(self._lockable(create))
            )
            index.register_tokenizer("code", stemmer())
            index.config_reader("manual")
            (self._folder / "EMPTY").unlink(missing_ok=True) if empty else None
            self._index = index
        return self._index

    def _lockable(self, create: bool) -> str:
        """tantivy makes a lock file even to read, so a read-only folder is opened through links to its files."""
        if create or os.access(self._folder, os.W_OK):
            return str(self._folder)
        from tempfile import TemporaryDirectory

        self._links = TemporaryDirectory(prefix="hardwon-", ignore_cleanup_errors=True)
        for path in self._folder.iterdir():
            if path.suffix != ".lock":
                Path(self._links.name, path.name).symlink_to(path)
        return self._links.name

    def _searcher(self) -> tantivy.Searcher | None:
        if not (index := self._open(create=False)):
            return None
        meta = (self._folder / "meta.json").stat()
        if (version := (meta.st_ino, meta.st_mtime_ns)) != self._loaded:
            index.reload()
            self._loaded = version
        return index.searcher()

    @contextmanager
    def _writer(self) -> Iterator[tantivy.IndexWriter]:
        with self._explained():
            index = self._open(create=True)
            assert index
            writer = index.writer(heap_size=40_000_000, num_threads=1)
            try:
                yield writer
                writer.commit()
            finally:
                writer.wait_merging_threads()
                self._loaded = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """tantivy raises `ValueError` for everything, and panics on some damage."""
        try:
            yield
        except BaseException as error:
            if not (isinstance(error, ValueError | FileNotFoundError) or type(error).__name__ == "PanicException"):
                raise
            number = int(found[1]) if (found := re.search(r"(?:os error|code:) (\d+)", str(error))) else 0
            if number in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EFBIG):
                raise OSError(number, os.strerror(number), str(self._folder)) from error
            raise IndexDamaged(f"{self._folder} cannot be read: {str(error)[:200]}") from error


def _document(entry: Indexed) -> tantivy.Document:
    node, document = entry.node, tantivy.Document()
    document.add_text("words", spaced(entry.words))
    if entry.context:
        document.add_text("context", spaced(entry.context))
    for tag in ("*", node.id, *map("{}:{}".format, Facets._fields, Facets.of(node))):
        document.add_text("tags", tag)
    document.add_integer("high", int(node.id[:12], 16))
    document.add_integer("low", int(node.id[12:], 16))
    document.add_integer("time", time_number(node.time))
    return document


def _ids(searcher: tantivy.Searcher, hits: Sequence[tuple[Any, tantivy.DocAddress]]) -> list[str]:
    addresses = [address for _, address in hits]
    halves = zip(
        searcher.fast_field_values("high", addresses), searcher.fast_field_values("low", addresses), strict=True
    )
    return [f"{high:012x}{low:012x}" for high, low in halves]
