"""A tour on a small made-up history."""

import os
import shlex
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import typer

from hardwon.interfaces.cli import run
from hardwon.interfaces.cli.terminal import paint

HISTORY = Path(__file__).parent.with_name("demo_history")
FAILURE = "ImportError: libpq.so.5: cannot open shared object file: No such file or directory"
PROMPT = "I pushed the v2.1 tag, but the publish workflow did not run. Can you cut the release?"
TOUR = (
    ("Learn from five short conversations, with Claude Code, Codex and pi.", ("ingest", str(HISTORY))),
    ("What an agent is told when it starts. The later rule has replaced pip.", ("brief", "--project", "tidepool")),
    ("What it is told when a prompt touches on something known.", ()),
    ("A failure comes back.", ("context", FAILURE)),
    ("Ask about a decision.", ("query", "why did we drop Redis?", "-k", "1")),
    ("It does not guess.", ("query", "which font does the mobile app use?")),
)


def demo() -> None:
    """See it work on a small bundled history, in a store that is then thrown away."""
    own_home = os.environ.get("MEM_HOME")
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as home:
        os.environ["MEM_HOME"] = home
        try:
            for remark, arguments in TOUR:
                typed = f"$ mem {shlex.join(arguments)}" if arguments else f"You: {PROMPT}"
                print(f"{paint(f'# {remark}', 'dim')}\n{paint(typed, 'bold')}", flush=True)
                if not arguments:
                    print(_note_on_prompt(home))
                elif status := run(arguments):
                    raise typer.Exit(status)
                print()
                sys.stdout.flush()
        finally:
            os.environ.update(MEM_HOME=own_home) if own_home is not None else os.environ.pop("MEM_HOME")
    print("Now on your own history: `mem install` connects your agents, and offers to read it.")


def _note_on_prompt(home: str) -> str:
    from hardwon.agents.moments import Moment
    from hardwon.features import open_store
    from hardwon.hook.prompts import on_prompt

    with closing(open_store(home)) as store:
        project = store.records.projects().find("tidepool")
    told = on_prompt(home, project, Moment("prompt", "", prompt=PROMPT), is_first=lambda: True)
    return "\n".join(item.text for item in told) or "(nothing)"
