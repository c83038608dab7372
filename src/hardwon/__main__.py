"""The `mem` command."""

import gc
import os
import sys

M_ARENA_MAX = -8


def main() -> None:
    # A hook runs after every command of an agent, so it must not pay for typer, or fail as a command line can.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        gc.disable()
        from hardwon.hook.main import main as hook

        # Python's own exit costs a tenth of the hook, and a search that was left behind can abort it.
        os._exit(hook(sys.argv[2:]))
    gc.set_threshold(100_000)  # imports and ingests make many objects and next to no cycles
    _limit_arenas()
    if sys.argv[1:] == ["mcp"]:  # agents do not wait for a slow server
        from hardwon.interfaces.mcp.stdio import serve

        sys.exit(serve())
    from hardwon.interfaces.cli import run

    status = run(sys.argv[1:])
    gc.freeze()  # or Python looks through every loaded library for garbage on its way out
    sys.exit(status)


def _limit_arenas() -> None:
    """glibc gives each new thread its own heap and seldom shrinks one, and each commit of tantivy starts threads."""
    if sys.platform == "linux":
        from contextlib import suppress

        with suppress(ImportError, AttributeError, OSError):  # another C library, or a Python without ctypes
            import ctypes

            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)


if __name__ == "__main__":
    main()
