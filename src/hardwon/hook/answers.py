"""What an agent gets at each moment."""

from __future__ import annotations

import os

from hardwon.agents.moments import Moment
from hardwon.home import current_generation, is_paused
from hardwon.hook import state
from hardwon.hook.ledger import Ledger
from hardwon.hook.wording import Item

TYPE_CHECKING = False  # importing `typing` would cost a tenth of the hook's time
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.agents.registry import Agent

    Found = tuple[str, list[Item]]
    """The conversation's project, and what is worth telling, the best first."""

NOTHING = "", []
ON_A_FILE = 2
SHORTEST_TASK = 10
"""In characters. `yes` and `continue` load nothing."""
PROMPT_SECONDS = 3.0
"""Then the prompt goes on without us."""


def answer(home: str, agent: Agent, moment: Moment) -> str:
    """The marked text to add to the agent's context, which is usually none."""
    options = state.options(home)
    if moment.kind == "stop":
        if options["ingest"] and not is_paused(home):
            from hardwon.agents.paths import exists
            from hardwon.hook.background import request

            request(os.path.abspath(home), [path for path in moment.transcripts if exists(path)])
        return ""
    if moment.kind == "compaction":
        Ledger(home, agent.name, moment.session, moment.subagent).lose_context()
        return ""
    if moment.starts:
        brief = answer(home, agent, Moment("start", moment.folder, session=moment.session))
        prompt = Moment("prompt", moment.folder, session=moment.session, prompt=moment.prompt)
        try:
            return "\n".join(filter(None, (brief, answer(home, agent, prompt))))
        except Exception as error:  # the brief is noted as told, so trouble with the prompt must not cost it
            state.record_error(home, agent.name, f"{type(error).__name__}: {error}")
            return brief
    if moment.kind == "start":
        state.touch(home, f"seen-{agent.name}")
    name, switch, find = _MOMENTS[moment.kind]
    ledger = Ledger(home, agent.name, moment.session, moment.subagent)
    if moment.lost_context:
        ledger.lose_context()
    if not options[switch] or (name == "brief" and moment.subagent and not options["subagents"]):
        return ""
    if not current_generation(home):
        return ""  # nothing has been learnt yet
    project, items = find(home, moment, ledger)
    if items and name != "failure":
        from hardwon.hook.instructions import untold

        items = untold(items, agent.files.instruction_files(moment.folder))
    return ledger.tell(name, project, items, options["budget"]) if items else ""


def _brief(home: str, moment: Moment, _: Ledger) -> Found:
    from hardwon.hook.table import Table
    from hardwon.hook.tree import Tree

    with Table(home) as table:
        project, tree = table.project_at(moment.folder), Tree(moment.folder)
        return project, [line for line, needs in table.brief(project) if tree.has(needs)]


def _on_prompt(home: str, moment: Moment, ledger: Ledger) -> Found:
    from hardwon.hook.table import Table

    with Table(home) as table:
        project = table.project_at(moment.folder)
    if not project or len(moment.prompt.strip()) < SHORTEST_TASK:
        return NOTHING

    def find() -> list[Item]:
        from hardwon.hook.prompts import on_prompt

        return on_prompt(home, project, moment, ledger.first_prompt)

    return project, _in_time(home, find)


def _on_file(home: str, moment: Moment, _: Ledger) -> Found:
    from hardwon.hook.table import Table

    own = "" if moment.subagent else moment.session
    with Table(home) as table:
        if not (known := [(path, rows) for path in moment.paths if (rows := table.about(path, own))]):
            return NOTHING
        from hardwon.hook.tree import Tree

        project, tree, items = table.project_at(moment.folder), Tree(moment.folder), {}
        for path, rows in known:
            if table.project_at(os.path.dirname(path)) == project:
                for owner, written, item in rows:
                    if owner == project and tree.means(written, path):
                        items.setdefault(item.id, item)
    # The best two, told or not: a file that is read again does not bring up ever weaker ones.
    return project, list(items.values())[:ON_A_FILE]


def _on_command(home: str, moment: Moment, _: Ledger) -> Found:
    from hardwon.agents.own_output import is_own
    from hardwon.signature import sign

    if is_own(moment.command, moment.output):
        return NOTHING  # the agent is reading about old failures
    signed = sign(moment.output, moment.command, moment.exit_code, suspects=False)
    if signed.signature is None or signed.vague:
        return NOTHING
    from hardwon.hook.table import Table

    with Table(home) as table:
        project = table.project_at(moment.folder)
        fixes = table.fixes(signed.signature, project, anywhere=state.options(home)["all_projects"])
    if not fixes:
        return NOTHING
    from hardwon.failures.fit import fits

    return project, [item for needs, item in fixes if fits(needs, moment.command, moment.output)][:1]


_MOMENTS = {
    "start": ("brief", "brief", _brief),
    "prompt": ("prompt", "prompts", _on_prompt),
    "file": ("file", "files", _on_file),
    "command": ("failure", "fixes", _on_command),
}
"""By the kind of moment: its name in `mem told`, its switch in the config, and what finds the things to tell."""


def _in_time(home: str, find: Callable[[], list[Item]]) -> list[Item]:
    """On a thread that can be left behind, since neither an import nor a model can be stopped. It never raises."""
    import threading

    found: list[Item] = []

    def run() -> None:
        try:
            found.extend(find())
        except Exception as error:
            state.record_error(home, "prompt", f"{type(error).__name__}: {error}")

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(PROMPT_SECONDS)
    if thread.is_alive():
        state.record_error(home, "prompt", f"It went on without its statements after {PROMPT_SECONDS:g} seconds.")
    return list(found)
