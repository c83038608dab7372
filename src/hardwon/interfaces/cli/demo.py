"""A tour on a small made-up history."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

import typer

from hardwon.interfaces.cli import run
from hardwon.interfaces.cli.terminal import paint

HISTORY = Path(__file__).parent.with_name("demo_history")
FAILURE = "ImportError: libpq.so.5: cannot open shared object file: No such file or directory"
TOUR = (
    ("Learn from three short conversations, with Claude Code, Codex and pi.", ("ingest", str(HISTORY))),
    ("Ask about a decision.", ("query", "why did we drop Redis?", "-k", "1")),
    ("A failure comes back.", ("context", FAILURE)),
    ("What an agent is told when it starts. The later rule has replaced pip.", ("brief", "--project", "tidepool")),
    ("It does not guess.", ("query", "which font does the mobile app use?")),
)


def demo() -> None:
    """See it work on a small bundled history, in a store that is then thrown away."""
    own_home = os.environ.get("MEM_HOME")
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as home:
        os.environ["MEM_HOME"] = home
        try:
            for remark, arguments in TOUR:
                print(f"{paint(f'# {remark}', 'dim')}\n{paint(f'$ mem {shlex.join(arguments)}', 'bold')}", flush=True)
                if status := run(arguments):
                    raise typer.Exit(status)
                print()
                sys.stdout.flush()
        finally:
            os.environ.update(MEM_HOME=own_home) if own_home is not None else os.environ.pop("MEM_HOME")
    print("Now on your own history: `mem ingest`. Then `mem install` connects your agents.")
