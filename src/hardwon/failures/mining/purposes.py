"""What a job is for. The rules name verbs and flags more than tools, so that they hold for tools never seen."""

import re
from enum import Enum
from functools import cache, lru_cache

from hardwon.text.shell import Job


class Purpose(Enum):
    LOOK = "look"
    """Looks around. Its failing is an answer, and it fixes nothing."""
    PREPARE = "prepare"
    """Sets up the shell for the jobs after it."""
    RECORD = "record"
    """Stages, commits or publishes work. It can fail, and it seldom fixes anything else."""
    CHECK = "check"
    """Tests or inspects the work. It can fail, and it changes nothing."""
    RUN = "run"
    """Builds or runs something, with effects that cannot be told."""
    FORMAT = "format"
    """Tidies files. It follows most edits, and fixes only a complaint about tidiness."""
    CHANGE = "change"
    """Changes files, packages or services."""


_GIT = r"git (?:-[Cc] \S+ |-\S+ )*"
_BEFORE_VERB = r"\S+ (?:[-+]\S+ (?:[^-\s]\S* )?){0,4}(?:[a-z][\w.-]* ){0,2}?"
_LOOKERS = (
    r"cat|bat|head|tail|less|more|nl|ls|ll|tree|find|fd|[ef]?grep|rg|ag|wc|which|whereis|type|command|file|stat|du|df"
    r"|pwd|echo|printf|true|false|test|\[\[?|diff|cmp|comm|sort|uniq|cut|tr|column|tee|xxd|od|hexdump|strings|date"
    r"|sleep|wait|ps|pgrep|lsof|ss|netstat|whoami|id|uname|printenv|readlink|realpath|dirname|basename|man|for|read"
    r"|exit|open|journalctl|dir|(?:get|select|write|where|sort|format|measure|out|test)-\w+"
)
_GIT_LOOKERS = (
    r"status|diff\S*|log|show\S*|blame|grep|rev-\S+|ls-files|ls-tree|cat-file|merge-base|describe|reflog|shortlog"
    r"|check-\S+|for-each-ref|(?:stash|worktree) (?:list|show)"
    r"|config(?: (?!--unset)-\S+)*(?: [^-\s]\S*)? $|remote (?:get-url|show)"
    r"|(?:branch|tag|remote)(?: -[avrl]+| --(?:show|list|contains|merged|sort).*)* $"
)
_CHANGERS = (
    r"mkdir|rmdir|rm|mv|cp|ln|touch|chmod|chown|chgrp|patch|p?kill(?:all)?|unzip|createdb|useradd|usermod|mount"
    r"|ssh-add|ssh-keygen|ssh-keyscan|sysctl|(?:remove|new|copy|move)-item|set-(?:content|executionpolicy)|del|rd"
)
_CHANGING_VERBS = (
    r"(?:re|un)?install|i|add|remove|rm|delete|update|upgrade|sync|tidy|vendor|download|lock|init|create|apply"
    r"|patch|set|set-\S+|use|use-\S+|config|enable|disable|(?:re)?start|stop|(?:daemon-)?reload|up|down|login|trust"
    r"|allow|migrate|generate|clean|prune|fix|pull|fetch|rebase|merge|checkout|switch|restore|reset|revert|stash|mv"
    r"|link|rebuild|scale|\S*unlock|import|rollback|undo|destroy|purge|kill|taint|label|annotate|drain|(?:un)?cordon"
    r"|rename|replace|unset|refresh|seed|accept|makemigrations|(?:create|update|delete|put|attach|modify|add|remove)-\S+"
)
TESTERS = r"\S*(?:test|lint|check|spec)\S*|jest|mocha|tsc|tsgo|mypy|\S*pyright|flake8|tox|nox|phpunit|rubocop"
_TESTING_VERBS = r"(?:\S*(?:test|lint|typecheck)s?|check|vet|clippy|validate|verify|plan|ci)(?:[:-](?!fix)\S*)?"
_ASKING_VERBS = (
    r"(?:get|list|ls|describe|head)(?:-\S+)?|ps|show|view|inspect|info|status|logs?|version|env|search|history|tree"
)
_SQL_CLIENTS = r"psql|mysql|mariadb|sqlite3|duckdb|clickhouse-client"

# The first rule that matches the start of a job decides. A job's text ends with a space.
RULES = (
    (
        Purpose.CHANGE,
        r"(?:sed|perl|yq) (?:-\w+ )*-\w*i|find .* -(?:delete|exec (?:sed -i|rm|chmod|mv))",
        "sed -i s/a/b/ f",
    ),
    (
        Purpose.PREPARE,
        r"(?:cd|pushd|popd|source|\.|export|unset|set|ulimit|eval|nvm use|conda activate|set-location) |\$\S+ ?\+?=",
        "cd api",
    ),
    (Purpose.LOOK, rf"(?!open -a)(?:{_LOOKERS}|sed -n|\S+ (?:doc|help)) ", "grep -rn TODO src"),
    (Purpose.LOOK, rf"{_GIT}(?:{_GIT_LOOKERS})(?: |$)", "git config --global user.name"),
    (
        Purpose.RECORD,
        rf"{_GIT}(?:add|commit|push|tag|checkout -b|switch -c) |(?:gh|glab|tea) (?:pr|mr|issue|api|run) ",
        "git commit -m Fix",
    ),
    (
        Purpose.CHECK,
        r".* --(?:check|dry-run|noEmit|version|help) |\S*fmt (?:-\w+ )*-[ld] |.*(?:fmt|format):check",
        "black --check .",
    ),
    (
        Purpose.CHANGE,
        rf"(?:{_SQL_CLIENTS}) .*\b(?:create|alter|drop|insert|update|delete|grant|truncate) ",
        "psql -c 'DROP INDEX by_day'",
    ),
    (
        Purpose.CHECK,
        rf"(?:{_SQL_CLIENTS}) .*(?:\b(?:select|show) |\\[dl]|\.(?:tables|schema))|\S+ \S+:(?:status|list|show) ",
        "rails db:migrate:status",
    ),
    (Purpose.CHECK, r"(?:node|npm|php|ruby|perl|java|python[\d.]*) -(?:v|version) $", "java -version"),
    (Purpose.LOOK, r".* --?diff ", "ruff format --diff"),
    (
        Purpose.CHANGE,
        r".* --(?:fix|in-place|autocorrect|(?:snapshot-)?update\S*) |.*(?:jest|test).* -u ",
        "ruff check --fix",
    ),
    (
        Purpose.FORMAT,
        rf"(?:black|isort|goimports|\S*fmt|\S*-format|.* --write|{_BEFORE_VERB}(?:fmt|format)) ",
        "cargo fmt",
    ),
    (Purpose.CHANGE, rf"(?:{_CHANGERS}|open -a|go get|go env -w|npm ci|bun ci) ", "chmod +x run.sh"),
    (
        Purpose.CHECK,
        rf"(?:{TESTERS}|\S+ (?:-\S+ )*(?:run )?{_TESTING_VERBS}|jq|yq|awk|sed|ping|dig) ",
        "npm run test:unit",
    ),
    (Purpose.CHANGE, rf"{_BEFORE_VERB}(?:\S+:)?(?:{_CHANGING_VERBS})(?::\S+)? ", "kubectl -n shop rollout restart web"),
    (Purpose.CHECK, rf"{_BEFORE_VERB}(?:{_TESTING_VERBS}|{_ASKING_VERBS}) ", "kubectl get pods"),
)
_AIMS = ("test|spec|jest|mocha", "lint|vet|clippy", "fmt|format|prettier", "build|compile", "type|tsc|mypy|pyright")
_EDITORS = ("sed", "perl", "patch")
_INLINE_CODE = re.compile(r"(?:python[\d.]*|node|tsx|bun|ruby|perl|php) -[ce] ")
_SCRIPT_WRITES = re.compile(r"""open\([^)]*, *\\?["']?[wa]\b|\.write_text\(|writeFile(?:Sync)?\(""")


@lru_cache(maxsize=256)
def purpose_of(job: Job) -> Purpose:
    text = job.text[:160] + " "
    purpose = Purpose.RUN if _INLINE_CODE.match(text) else _by_rule(text)
    if purpose is Purpose.LOOK and job.writes:
        return Purpose.CHANGE
    if purpose is Purpose.LOOK and job.host:  # getting there can fail
        return Purpose.CHECK
    if purpose is Purpose.RUN and _SCRIPT_WRITES.search(job.script):
        return Purpose.CHANGE
    return purpose


def edits_files(job: Job) -> bool:
    """Is it an edit made from the shell, as by `sed -i` or a throwaway script?"""
    if purpose_of(job) is Purpose.RUN:  # a long script may be stored without the line that writes
        return "<<" in job.typed
    return purpose_of(job) is Purpose.CHANGE and bool(job.writes or job.script or job.program in _EDITORS)


@lru_cache(maxsize=256)
def aims_of(job: Job) -> frozenset[str]:
    """The kinds of upkeep that its name speaks of. One kind is no correction of another."""
    name = " ".join(word for word in (job.program, *job.arguments[:2]) if "/" not in word and word[:1] != "-")
    return frozenset(aim for aim in _AIMS if re.search(aim, name))


@lru_cache(maxsize=256)
def only_asks(job: Job) -> bool:
    """Does it print how things stand, and do no work? `ls`, `npm ls`, `gh pr view`."""
    asks = rf"{_BEFORE_VERB}(?:{_ASKING_VERBS}) |\S+ api (?!.* -[XfF] )"
    return purpose_of(job) is Purpose.LOOK or bool(re.match(asks, f"{job.text[:160]} "))


@lru_cache(maxsize=4096)
def _by_rule(text: str) -> Purpose:
    return next((purpose for purpose, rule in _compiled() if rule.match(text)), Purpose.RUN)


@cache
def _compiled() -> tuple[tuple[Purpose, re.Pattern[str]], ...]:
    return tuple((purpose, re.compile(pattern, re.I)) for purpose, pattern, _ in RULES)
