"""Commands that work here: of all the ways in which a task was done, the one that is the habit now."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from msgspec import Struct

from hardwon.brief.applies import applies_to
from hardwon.brief.commands import OTHER, PATH, WHOLE, Habit
from hardwon.failures.harm import harm_of
from hardwon.types.events import Event
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node, Source
from hardwon.types.points import Point

TITLES = {
    "test": ("Test", "How do I run the tests here? How is this project tested?"),
    "build": ("Build", "How do I build or compile this project?"),
    "lint": ("Lint", "How do I lint the code here, or run the linter?"),
    "typecheck": ("Check types", "How do I check the types here?"),
    "format": ("Format", "How do I format the code here, or run the formatter?"),
    "check": ("Check", "How do I run the checks here?"),
    "run": ("Run", "How do I run or start this project?"),
    OTHER: ("Often run", "Which commands are often run here?"),
}
"""In the brief's order, each with the questions by which search finds it."""
MOST, MOST_OF_A_TASK = 8, 2
LONGEST = 170
SETTLED = 2
"""The passes after which a new way counts as a habit."""
SELDOM = 0.2
"""A task's second command is shown if it passed at least this often for each time that the first did."""


class Command(Struct, frozen=True):
    """One way of doing a task, over all conversations."""

    text: str
    passes: int
    conversations: int
    first: str
    latest: Event[Habit]

    @property
    def habit(self) -> Habit:
        return self.latest.data


def working_commands(project: str, habits: Sequence[Event[Habit]], pinned: Container[str]) -> list[Indexed]:
    """As nodes (L0), in the brief's order."""
    by_id: dict[str, list[Event[Habit]]] = defaultdict(list)
    for habit in habits:
        by_id[habit.id].append(habit)
    known = [command for same in by_id.values() if (command := _command(same))]
    kept = [command for command in known if command.habit.id in pinned]
    current = _current([command for command in known if _is_established(command)])
    # Where much has been run, what passed only once was an errand.
    least = SETTLED if any(command.passes >= 10 for command in current) else 1
    current = [command for command in current if command.passes >= least or command.habit.task == "test"]
    by_task = [[command for command in current if command.habit.task == task] for task in TITLES]
    chosen = [
        commands[place]
        for place in range(MOST_OF_A_TASK)
        for commands in by_task
        if len(commands) > place and (not place or commands[place].passes >= max(SELDOM * commands[0].passes, SETTLED))
    ]
    chosen = [command for command in chosen if command not in kept and not harm_of(command.text)][:MOST]
    return [_entry(project, each) for each in sorted(kept + chosen, key=lambda c: list(TITLES).index(c.habit.task))]


def command_point(node: Node) -> Point:
    applies = applies_to(node.text)
    return Point(node.id, "command", node.text, (), node.time, "", (node.id,), applies, node.standing)


def _command(same: Sequence[Event[Habit]]) -> Command | None:
    latest = max(same, key=lambda habit: (habit.data.last, habit.about))
    tails: Counter[tuple[str, ...]] = Counter()
    for habit in same:
        tails.update(dict(habit.data.tails))
    habit = latest.data
    options = tuple(_plainest(tails))
    if habit.task == OTHER and (options not in tails or PATH in "".join(options)):
        return None  # nothing says what it does, so only a form that passed as it stands will do
    text = f"cd {habit.folder} && " * bool(habit.folder) + habit.setting + " ".join((*habit.head, *options))
    first = min(each.data.first for each in same)
    return Command(text, tails.total(), len(same), first, latest) if len(text) <= LONGEST and "`" not in text else None


def _plainest(tails: Counter[tuple[str, ...]]) -> Iterator[str]:
    """The options that most runs had, as one run had them: what changes from run to run only narrows it."""
    whole = {tail: passes for tail, passes in tails.items() if not any(PATH in option for option in tail)}
    tails = Counter(whole or tails)
    used = Counter(option for tail, passes in tails.items() for option in tail * passes)
    usual = {option for option, passes in used.items() if passes * 2 > tails.total() and () not in tails}
    usual |= WHOLE & used.keys()
    best = min(tails, key=lambda tail: (len(usual.symmetric_difference(tail)), -tails[tail], tail))
    return (option for option in best if option in usual or PATH in option)


def _is_established(command: Command) -> bool:
    """A name such as `test` says what a command is for. Any other, and one file, must have come up again."""
    is_named = command.habit.task != OTHER and not any("." in word[1:] for word in command.habit.head)
    return is_named or (command.conversations >= 2 and command.passes >= 3)


def _current(commands: Sequence[Command]) -> list[Command]:
    """The most used first, without other forms of the same command and without what a newer habit replaced."""
    live = [old for old in commands if not any(_replaces(new, old) for new in commands)]
    chosen: dict[tuple[str, ...], Command] = {}
    for command in sorted(live, key=lambda each: (-each.conversations, -each.passes, len(each.text), each.text)):
        chosen.setdefault(_family(command.habit), command)
    return list(chosen.values())


def _family(habit: Habit) -> tuple[str, ...]:
    """`uv run pytest` and `pytest` are one command, and so are `npm test` and `pnpm run test`."""
    return habit.task, habit.folder, habit.head[-1].rpartition("/")[2]


def _replaces(new: Command, old: Command) -> bool:
    if new.first <= old.habit.last or new.passes < SETTLED:
        return False
    if _family(new.habit) == _family(old.habit):
        return new.habit.head[0] != old.habit.head[0] or new.conversations >= 2 or new.passes >= old.passes
    same_task = (new.habit.task, new.habit.folder) == (old.habit.task, old.habit.folder) and old.habit.task != OTHER
    return same_task and new.conversations >= max(SETTLED, old.conversations)


def _entry(project: str, command: Command) -> Indexed:
    habit, (title, questions) = command.habit, TITLES[command.habit.task]
    often = "once" if command.passes == 1 else f"{command.passes} times"
    when = f", last {habit.last[:10]}" * bool(habit.last)
    node = Node(
        id=habit.id,
        level="L0",
        kind="command",
        project=project,
        text=f"{title}: `{command.text}` (passed {often}{when})",
        source=Source("", habit.line),
        time=habit.last,
        agent=habit.agent,
        standing="procedures",
        details={"turn": habit.turns[0], "events": list(habit.turns), "command": command.text},
    )
    words = f"{questions} {command.text}"
    return Indexed(node, words, meaning=words, group=command.latest.about)
