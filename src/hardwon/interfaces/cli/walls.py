"""An agent that runs `mem` in its shell sees what its hooks and MCP see: the project that it works in."""

import os

from hardwon.store.store import Access, Store
from hardwon.types.events import SHARED

MARKS = (
    "CLAUDECODE", "CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "GEMINI_CLI",
    "OPENCODE", "COPILOT_CLI", "PI_CODING_AGENT", "CURSOR_AGENT", "AI_AGENT",
)  # fmt: skip
"""What agents put into the environment of their commands."""


def callers_view(store: Store, quietly: bool = False) -> Store:
    if not any(map(os.environ.get, MARKS)):
        return store
    from hardwon.agents.options import agent_options
    from hardwon.agents.transcripts.folders import agent_folders
    from hardwon.store.filing import project_at

    if agent_options(store.config).all_projects:
        return store
    key = project_at(projects := store.records.projects(), os.getcwd())
    # A script that gives itself another HOME has only inherited the mark: no agent lives there.
    if not (key or agent_folders()) or all(project.key == key for project in projects):
        return store
    if not quietly:
        store.reporter.warn("An agent runs this, so other projects than this folder's are left out.")
    return store.restricted(Access(read=frozenset({SHARED, key or SHARED})))
