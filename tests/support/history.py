"""A small history, and ways to look at what a store made of it."""

from datetime import UTC, datetime

from support.transcripts import ClaudeCode

from hardwon.ingest.run import ingest

DECISION = "We decided to drop Redis and keep the queue in PostgreSQL, because jobs must commit with their data."
RULE = "Never commit directly to main, always open a pull request."
MISSING_YAML = (
    "Traceback (most recent call last):\n  File \"run.py\", line 3\nModuleNotFoundError: No module named 'yaml'"
)


def said(name, text, month=3, **options):
    """A conversation in which the user says one thing."""
    return ClaudeCode(name, datetime(2026, month, 1, tzinfo=UTC), **options).user(text).agent("Understood.")


def working_day(agent=ClaudeCode, name="day"):
    return (
        agent(name)
        .user("Please get the importer running.")
        .agent("Let me have a look.")
        .shell("python run.py", MISSING_YAML, 1)
        .shell("pip install pyyaml", "Successfully installed pyyaml")
        .shell("python run.py", "imported 12 rows")
        .agent("It runs now.")
        .user(DECISION)
        .agent("Okay.")
        .user(RULE)
        .agent("Will do.")
    )


def learn(store, folder, *transcripts, project="shop", embed=False):
    return ingest(store, [transcript.write(folder) for transcript in transcripts], project=project, embed=embed)


def texts(store, level="L0"):
    return [node.text for node in store.records.nodes(level=level)]


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def on_disk(folder, text):
    """The names of the files whose bytes hold `text`, in any case."""
    return [name for name, content in files(folder).items() if text.lower().encode() in content.lower()]
