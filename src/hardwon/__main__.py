"""The `mem` command."""

import gc
import sys


def main() -> None:
    # A hook runs after every command of an agent, so it must not pay for typer, or fail as a command line can.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from hardwon.interfaces.hooks import main as hook

        sys.exit(hook(sys.argv[2:]))
    gc.set_threshold(100_000)  # imports and ingests make many objects and next to no cycles
    from hardwon.interfaces.cli import run

    status = run(sys.argv[1:])
    gc.freeze()  # or Python looks through every loaded library for garbage on its way out
    sys.exit(status)


if __name__ == "__main__":
    main()
