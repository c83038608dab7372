"""Documents at one ref of a git repository. A local one is read in place; a remote one is fetched, one commit deep."""

import base64
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from hardwon.credentials import VariableName, credential, refuse_login_in
from hardwon.errors import HardwonError, Unavailable
from hardwon.sources.connector import Folders
from hardwon.sources.documents.files import FileSettings, Selection, existing_folder
from hardwon.sources.documents.formats import UNKNOWN_FORMAT, is_document, read_document
from hardwon.text.plain import one_line
from hardwon.types.documents import Deferred, Document, Found, Pipeline, Skipped

TIMEOUT_SECONDS = 900
FETCHED = "refs/hardwon/fetched"
"""Git asks only for what it lacks if a ref says what it has."""
NOT_FILES = {"120000": "it is a link", "160000": "it is a submodule (add it as a source of its own)"}
_REMOTE = re.compile(r"(https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:")  # https://host/repo or git@host:repo
_REF = re.compile(r"[^\s:*+^-][^\s:*]*")  # Neither an option nor a refspec that writes or matches several refs.
_LASTING = re.compile(
    r"couldn't find remote ref|not our ref|not found|not appear to be a git|authentication failed|"
    r"could not read (username|password)|permission denied|error: 40[134]|host key verification",
    re.IGNORECASE,
)
_OTHER_HASH = re.compile(r"mismatched algorithms: client \w+; server (\w+)")
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
"""Set while a git hook runs, and would turn every command to that hook's repository."""


def is_remote(location: str) -> bool:
    return bool(_REMOTE.match(location))


class GitConnector:
    pipeline: ClassVar[Pipeline] = "documents"

    class Settings(FileSettings, frozen=True, kw_only=True):
        url: str = ""
        path: str = ""
        ref: str = "HEAD"
        username: str = "git"
        token_env: VariableName = ""
        token_file: str = ""

        def __post_init__(self) -> None:
            if bool(self.url) == bool(self.path):
                raise ValueError("give either `url`, for a remote repository, or `path`, for a local one")
            refuse_login_in(self.url)
            if self.url and not is_remote(self.url):
                raise ValueError("`url` should look like https://host/repo.git or git@host:repo.git")
            if not _REF.fullmatch(self.ref):
                raise ValueError("`ref` should be one branch, tag or commit")

    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._settings = settings
        self._cache = folders.cache

    def scan(self) -> Iterator[Found]:
        settings, selection = self._settings, Selection(self._settings)
        repository = self._fetch() if settings.url else existing_folder(settings.path)
        commit = _commit(repository, FETCHED if settings.url else settings.ref)
        for row in _git(repository, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            facts, _, key = row.decode("utf-8", "replace").partition("\t")
            mode, _, blob, size = facts.split()
            if not selection.takes(key):
                continue
            path = f"{settings.url.rstrip('/')}/{key}" if settings.url else str(repository / key)
            if mode in NOT_FILES:
                yield Skipped(path, NOT_FILES[mode])
            elif not is_document(key, settings):
                yield Skipped(path, UNKNOWN_FORMAT)
            else:
                read = partial(_read, repository, commit, blob, key, path)
                yield selection.oversized(path, int(size)) or Deferred(key=key, path=path, version=blob, read=read)

    def _fetch(self) -> Path:
        settings, clone = self._settings, self._cache / "clone.git"
        try:
            try:
                self._fetch_into(clone)
            except _GitFailed as error:
                if not (other := _OTHER_HASH.search(str(error))):
                    raise
                shutil.rmtree(clone)
                self._fetch_into(clone, f"--object-format={other[1]}")
        except _GitFailed as error:
            problem = f"{settings.ref} cannot be fetched from {settings.url}: {error}"
            if _LASTING.search(str(error)):
                raise HardwonError(f"{problem} Check `url`, `ref` and the login.") from error
            raise Unavailable(problem) from error
        return clone

    def _fetch_into(self, clone: Path, *init_options: str) -> None:
        clone.mkdir(parents=True, exist_ok=True)
        _git(clone, "init", "--quiet", "--bare", *init_options)
        for lock in ("shallow.lock", f"{FETCHED}.lock", "packed-refs.lock"):  # Left by a sync that was killed.
            (clone / lock).unlink(missing_ok=True)
        before, refspec = _git(clone, "for-each-ref"), f"+{self._settings.ref}:{FETCHED}"
        _git(clone, "fetch", "--quiet", "--depth=1", "--no-tags", "--", self._settings.url, refspec, **self._login())
        if _git(clone, "for-each-ref") != before:
            _git(clone, "gc", "--quiet", "--prune=now")

    def _login(self) -> dict[str, str]:
        """The token as git configuration in the environment, where no list of processes shows it."""
        settings = self._settings
        if not (token := credential(settings.token_env, settings.token_file)):
            return {}
        basic = base64.b64encode(f"{settings.username}:{token}".encode()).decode()
        number = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        return {
            "GIT_CONFIG_COUNT": str(number + 2),
            f"GIT_CONFIG_KEY_{number}": "http.extraHeader",
            f"GIT_CONFIG_VALUE_{number}": f"Authorization: Basic {basic}",
            f"GIT_CONFIG_KEY_{number + 1}": "http.followRedirects",  # The header would follow to another host.
            f"GIT_CONFIG_VALUE_{number + 1}": "false",
        }


class _GitFailed(HardwonError):
    """With git's own words."""


def _commit(repository: Path, ref: str) -> str:
    try:
        return _git(repository, "rev-parse", "--verify", "--end-of-options", ref + "^{commit}").decode().strip()
    except _GitFailed as error:
        raise HardwonError(f'{repository} has no commit "{ref}": {error} Check `path` and `ref`.') from error


def _read(repository: Path, commit: str, blob: str, key: str, path: str) -> Document | Skipped:
    content = _git(repository, "cat-file", "blob", blob)
    if content.startswith(b"version https://git-lfs."):
        return Skipped(path, "it is kept in Git LFS")
    document = read_document(key, path, content)
    return replace(document, commit=commit) if isinstance(document, Document) else document


def _git(repository: Path, *arguments: str, **variables: str) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    # In English, because failures are told apart by their words; and never waiting for a password to be typed.
    environment = inherited | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0"} | variables
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=repository,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError as error:
        raise HardwonError("git is not installed, or not on the PATH. Install it to read a repository.") from error
    except subprocess.TimeoutExpired as error:
        raise HardwonError(f"git {arguments[0]} did not end in {TIMEOUT_SECONDS} s. Try a local clone.") from error
    if done.returncode:
        raise _GitFailed(one_line(done.stderr.decode("utf-8", "replace")).removeprefix("fatal: ").rstrip(".") + ".")
    return done.stdout
