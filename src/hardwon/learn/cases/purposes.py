"""What a job is for. The rules name verbs and flags more than tools, so that they hold for tools never seen."""

import re
from enum import Enum

from hardwon.learn.cases.shell import Job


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
    CHANGE = "change"
    """Changes files, packages or services."""


_VERB = r"^\S+ (?:-\S+ (?:[^-\s]\S* )?)*(?:[a-z][\w-]* ){0,2}"
_RULES = (
    # ruff check --fix, prettier --write, gofmt -w, sed -i, jest --updateSnapshot
    (
        Purpose.CHANGE,
        r" --(?:fix|write|in-place|autocorrect|(?:snapshot-)?update\S*)(?: |$)|^(?:sed|perl|yq) (?:-\w+ )*-\w*i",
    ),
    (Purpose.CHANGE, r"^\S*(?:fmt|imports|prettier) (?:-\w+ )*-w\b|^find .* -(?:delete|exec (?:sed -i|rm|chmod|mv))"),
    # cd api, source .venv/bin/activate, export CI=1
    (Purpose.PREPARE, r"^(?:cd|pushd|popd|source|\.|export|unset|set|ulimit|eval|nvm use|conda activate)(?: |$)"),
    # grep -rn TODO, ls build, git status, tool --help
    (
        Purpose.LOOK,
        r"^(?:cat|bat|head|tail|less|more|nl|ls|ll|tree|find|fd|[ef]?grep|rg|ag|wc|which|whereis|type|command|file|stat"
        r"|du|df|pwd|echo|printf|true|false|test|\[\[?|diff|cmp|comm|sort|uniq|cut|tr|column|tee|xxd|od|hexdump|strings"
        r"|date|sleep|wait|ps|pgrep|lsof|ss|netstat|whoami|id|uname|printenv|readlink|realpath|dirname|basename|man|for"
        r"|read|exit|open|journalctl|dir|get-\w+|select-\w+)(?: |$)|^sed -n"
        r"|^git (?:-C \S+ |-\S+ )*(?:status|diff\S*|log|show\S*|blame|grep|rev-\w+|ls-\w+|cat-file|merge-base|describe"
        r"|reflog|shortlog|check-\w+|for-each-ref|stash (?:list|show)|config (?:--get|-l)\S*"
        r"|(?:branch|tag|remote)(?: -[avrl]+| --(?:show|list|contains).*)*$)"
        r"|^\S+ (?:doc|help)\b| --help\b| -h$",
    ),
    # git commit -m ..., gh pr create
    (
        Purpose.RECORD,
        r"^git (?:-C \S+ |-\S+ )*(?:add|commit|push|tag|stash)\b|^(?:gh|glab|tea) (?:pr|mr|issue|api|run)\b",
    ),
    # cargo fmt --check, helm upgrade --dry-run, gofmt -l
    (Purpose.CHECK, r" --(?:check|dry-run|diff|noEmit|version)\b|^\S*fmt (?:-\w+ )*-[ld]\b"),
    # mkdir -p out, chmod +x run.sh, black .
    (
        Purpose.CHANGE,
        r"^(?:mkdir|rmdir|rm|mv|cp|ln|touch|chmod|chown|chgrp|patch|p?kill(?:all)?|black|isort|\S*fmt|unzip|createdb"
        r"|useradd|usermod|mount|ssh-add|ssh-keygen|ssh-keyscan|sysctl)(?: |$)",
    ),
    # pytest, golangci-lint run, go vet, npm run test:unit, terraform validate
    (
        Purpose.CHECK,
        r"^(?:\S*(?:test|lint|check|spec)\S*|jest|mocha|tsc|tsgo|mypy|\S*pyright|flake8|tox|nox|phpunit|rubocop)(?: |$)"
        rf"|{_VERB}(?![\w:-]*fix\b)(?:\S*(?:test|lint|typecheck)s?(?:[:-]\S*)?|check(?::\S*)?|vet|clippy|validate|verify|plan)(?: |$)",
    ),
    # pip install boto3, go mod tidy, systemctl restart nginx, kubectl create namespace shop, npm run format
    (
        Purpose.CHANGE,
        rf"{_VERB}(?:\S+:)?(?:(?:re|un)?install|i|ci|add|remove|rm|delete|update|upgrade|sync|tidy|vendor|download|lock"
        r"|init|create|apply|patch|set|set-\S+|use|use-\S+|config|enable|disable|(?:re)?start|stop|(?:daemon-)?reload|up"
        r"|down|login|trust|allow|migrate|generate|clean|prune|fmt|format|fix|pull|fetch|rebase|merge|checkout|switch"
        r"|restore|reset|revert|mv|link|rebuild|scale|\S*unlock|import)(?::\S+)?(?: |$)|^go get\b",
    ),
    # kubectl get pods, docker logs web, jq .name package.json
    (
        Purpose.CHECK,
        rf"{_VERB}(?:get|list|ls|ps|show|view|describe|inspect|info|status|logs?|version|env|search)(?: |$)",
    ),
    (Purpose.CHECK, r"^(?:jq|yq|awk|sed|ping|dig|nslookup)(?: |$)"),
)
_COMPILED = tuple((purpose, re.compile(pattern, re.I)) for purpose, pattern in _RULES)


def purpose_of(job: Job) -> Purpose:
    text = job.text[:300]
    purpose = next((purpose for purpose, rule in _COMPILED if rule.search(text)), Purpose.RUN)
    writes = job.writes or (job.program == "tee" and not re.search(r"/tmp/|\.(log|out|txt)\b", text))
    return Purpose.CHANGE if writes and purpose is Purpose.LOOK else purpose
