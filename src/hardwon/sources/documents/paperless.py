"""The text that paperless-ngx has extracted from its documents."""

from collections.abc import Iterator
from itertools import count
from typing import Any, ClassVar, Generic, TypeVar

import httpx
import msgspec
from msgspec import Struct

from hardwon.credentials import VariableName, credential, require_http, system_trust
from hardwon.errors import HardwonError, NotFound, Unavailable
from hardwon.sources.connector import Folders, SourceSettings
from hardwon.types.documents import Document, Found, Pipeline, Skipped

PAGE_SIZE = 100
LARGEST_PAGE = 100_000
T = TypeVar("T")


class _Page(Struct, Generic[T]):
    results: list[T]
    next: str | None


class _Named(Struct):
    id: int
    name: str = ""


class _Paper(Struct):
    id: int
    title: str = ""
    content: str | None = None
    tags: list[int] = []
    correspondent: int | None = None
    document_type: int | None = None
    created: str | None = None


class PaperlessConnector:
    """Reads every document's text on each sync, because `modified` misses new OCR runs and bulk edits."""

    pipeline: ClassVar[Pipeline] = "documents"

    class Settings(SourceSettings, frozen=True, kw_only=True):
        url: str
        token_env: VariableName = ""
        token_file: str = ""
        tags: tuple[str, ...] = ()

        def __post_init__(self) -> None:
            require_http(self.url)
            if not (self.token_env or self.token_file):
                raise ValueError("give `token_env` or `token_file`")

    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._settings = settings
        self._url = settings.url.rstrip("/").removesuffix("/api")

    def scan(self) -> Iterator[Found]:
        token = credential(self._settings.token_env, self._settings.token_file)
        headers = {"Authorization": f"Token {token}", "Accept": "application/json; version=9"}
        timeout = httpx.Timeout(60, connect=10)
        with httpx.Client(
            base_url=f"{self._url}/api/", headers=headers, timeout=timeout, verify=system_trust()
        ) as http:
            names = {kind: _names(http, kind) for kind in ("tags", "correspondents", "document_types")}
            for paper in _papers(http, self._filter(names["tags"])):
                yield self._document(paper, names)

    def _filter(self, tags: dict[int | None, str]) -> dict[str, str]:
        """A name may stand for several tags: it is unique only among those of one owner."""
        known, chosen = set(map(str.casefold, tags.values())), set(map(str.casefold, self._settings.tags))
        if unknown := [tag for tag in self._settings.tags if tag.casefold() not in known]:
            raise HardwonError(f'{self._url} shows no tag "{unknown[0]}" to this token. Correct `tags`.')
        wanted = ",".join(str(number) for number, name in tags.items() if name.casefold() in chosen)
        return {"tags__id__in": wanted} if wanted else {}

    def _document(self, paper: _Paper, names: dict[str, dict[int | None, str]]) -> Document | Skipped:
        path = f"{self._url}/documents/{paper.id}/details"
        if not (paper.content and paper.content.strip()):
            return Skipped(path, "paperless-ngx has no text for it")
        details = {
            "tags": sorted({names["tags"][tag] for tag in paper.tags if tag in names["tags"]}),
            "correspondent": names["correspondents"].get(paper.correspondent),
            "document_type": names["document_types"].get(paper.document_type),
            "created": (paper.created or "")[:10],  # A date and time before version 9 of the API.
        }
        text, known = "\n".join(paper.content.splitlines()), {name: value for name, value in details.items() if value}
        return Document(key=str(paper.id), path=path, text=text, format="text", title=paper.title, details=known)


class _Forbidden(HardwonError):
    """The token is good, but its user lacks this permission."""


def _names(http: httpx.Client, kind: str) -> dict[int | None, str]:
    try:
        return {each.id: each.name for each in _listing(http, f"{kind}/", _Named, page_size=LARGEST_PAGE)}
    except _Forbidden:
        return {}  # A user may be allowed to see documents and not their tags.


def _papers(http: httpx.Client, chosen: dict[str, str]) -> Iterator[_Paper]:
    """Pages are offsets, so a deletion during the walk hides a document. The ids, listed at once, reveal it."""
    unseen = {each.id for each in _listing(http, "documents/", _Named, fields="id", page_size=LARGEST_PAGE, **chosen)}
    fields = ",".join(_Paper.__struct_fields__)
    for paper in _listing(http, "documents/", _Paper, fields=fields, page_size=PAGE_SIZE, **chosen):
        unseen.discard(paper.id)
        yield paper
    for number in sorted(unseen):
        try:
            yield _get(http, f"documents/{number}/", _Paper)
        except NotFound:
            continue


def _listing(http: httpx.Client, path: str, item: type[T], **parameters: Any) -> Iterator[T]:
    # `next` is never followed: behind a proxy it may name another host, which would get the token.
    for number in count(1):
        try:
            page = _get(http, path, _Page[item], page=number, ordering="id", **parameters)
        except NotFound as error:
            if number == 1:
                raise
            raise Unavailable(f"the list at {http.base_url}{path} shrank while it was read.") from error
        yield from page.results
        if not page.next:
            return


def _get(http: httpx.Client, path: str, shape: type[T], **parameters: Any) -> T:
    url = f"{http.base_url}{path}"
    try:
        reply = http.get(path, params=parameters)
        if reply.status_code == 406:  # A server that does not have version 9.
            http.headers["Accept"] = "application/json"
            reply = http.get(path, params=parameters)
    except httpx.RequestError as error:
        raise Unavailable(f"{url} cannot be reached: {error}.") from error
    answered = f"{url} answered {reply.status_code} {reply.reason_phrase}."
    if reply.is_server_error or reply.status_code == 429:
        raise Unavailable(answered)
    if reply.status_code in (401, 403):
        kind = _Forbidden if reply.status_code == 403 else HardwonError
        raise kind(f"{answered} Check the token, and that its user may view documents.")
    if not reply.is_success:
        kind = NotFound if reply.status_code == 404 else HardwonError
        raise kind(f"{answered} Set `url` to the address of paperless-ngx itself: redirects are not followed.")
    try:
        return msgspec.json.decode(reply.content, type=shape)
    except msgspec.DecodeError as error:
        raise HardwonError(f"{url} did not answer as paperless-ngx does ({error}). Check `url`.") from error
