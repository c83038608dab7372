"""What a line takes for granted in the working tree: the files and tasks that it names, and expects to be there."""

import re

from hardwon.brief.applies import applies_to

SCRIPT = re.compile(r"(?<![\w/.~$-])(?:\./|(?=(?:scripts?|bin|tools)/))([\w-][\w./-]*\w)(?![\w/*.-]*[*/])")
"""It needs no ending: `./gradlew`, `scripts/check`."""
TASK = re.compile(
    r"\b(?:(?P<npm>npm|pnpm|yarn|bun) run|(?:(?<=`)|(?<=&& ))(?P<runner>make|just)) (?P<task>[a-z][\w:-]*\w)(?![\w./=])"
)
ELSEWHERE = re.compile(r"\.\./|[\w-]+(?:\.[\w-]+)+/|[^/]*\.(?:env|conf|cfg|ini|txt|lock|js)$|.*/$")
"""Perhaps never in the tree: `../x.py`, `example.org/a.html`, `nginx.conf`, `Node.js`, `origin/`."""
BEFORE_AN_ABSENT = (
    r"(?:\b(?:commit|creat|generat|writ|produc|remov|delet|missing|touch)\w*|\b(?:not|no|of|than)|\bcp \S+|>)"
    r" (?:an? |the |any )?[`'\"]?(?:\./)?"
)
"""`Never commit secrets.json` and `use a.sh instead of b.sh` hold all the more when the file is not there."""
AFTER_AN_ABSENT = r"[^`\s]*(?: [^`]*`|`)? (?:fails|(?:is|was|has been) (?:gone|missing|removed|deleted)|does not exist)"


def needs(text: str) -> list[str]:
    paths = [path for path in (*applies_to(text).files, *SCRIPT.findall(text)) if not ELSEWHERE.match(path)]
    named = {path: path for path in paths}
    named |= {f"{found['runner'] or 'npm'} {found['task']}": found[0] for found in TASK.finditer(text)}
    return [need for need, written in named.items() if not _may_be_absent(re.escape(written), text)]


def _may_be_absent(written: str, text: str) -> bool:
    return bool(re.search(f"{BEFORE_AN_ABSENT}{written}|{written}{AFTER_AN_ABSENT}", text, re.IGNORECASE))
