"""Where a store keeps its files. Hooks import this, so it uses `os` alone."""

import os
import sys


def default_home() -> str:
    """`$MEM_HOME`, or the platform's user data folder (as platformdirs has it, without that import's cost)."""
    if chosen := os.environ.get("MEM_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    elif sys.platform == "darwin":
        base = os.path.expanduser("~/Library/Application Support")
    else:
        base = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(base, "hardwon")


def current_generation(home: str) -> str | None:
    """The folder under `index/` that readers should use now, if there is one."""
    try:
        with open(os.path.join(home, "index", "CURRENT"), encoding="ascii") as file:
            name = file.read(64).strip()
    except (OSError, ValueError):
        return None
    folder = os.path.join(home, "index", name)
    return folder if name.isalnum() and os.path.isdir(folder) else None


def is_paused(home: str) -> bool:
    return os.path.exists(os.path.join(home, "paused"))


def write_atomically(path: str | os.PathLike[str], content: bytes, *, durable: bool = True, via: str = "") -> None:
    """Readers see the old content or the new, never a part. `durable` also makes it outlast a power cut.

    `via` names the temporary file, so that a caller who holds a lock can find what a kill left behind.
    """
    folder, name = os.path.split(os.fspath(path))
    temporary = via or os.path.join(folder, f".{name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _replace(temporary, path)
    except BaseException:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise
    if durable:
        sync_folder(folder)


def _replace(new: str, path: str | os.PathLike[str]) -> None:
    """Windows refuses while another process has `path` open, as a hook does for some milliseconds."""
    if sys.platform != "win32":
        return os.replace(new, path)
    from hardwon.retry import attempts

    for attempt in attempts(0.005 * 2**n for n in range(10)):
        try:
            return os.replace(new, path)
        except PermissionError:
            if attempt.is_last:
                raise
    return None


def sync_folder(folder: str | os.PathLike[str]) -> None:
    """Make new names in a folder durable. Windows does that by itself, and cannot open a folder."""
    if sys.platform != "win32":
        descriptor = os.open(folder or ".", os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
