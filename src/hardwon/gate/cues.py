"""Cues: kinds of phrase that tell what a sentence does, whatever it is about."""

import re
from itertools import pairwise
from typing import NamedTuple

from hardwon.text.words import CJK, IDEOGRAPHS


class Cue(NamedTuple):
    """`says` completes "The sentence …". In `phrases`, `^` is the start of the sentence and `` ` `` is inline code."""

    says: str
    example: str
    phrases: str


# fmt: off
CUES = {
    "cites": Cue("cites a rule of the project", "Per the repo's rules, I won't push.", """
        per the|per your|per our|per project|per repo|^ per|convention|conventions|mandatory|your rule|repo's|
        project's|project rules|repo instructions|repo rules|md says|md requires|md states|規約|规范|約定|
        규칙|컨벤션|규약"""),
    "learns": Cue("takes a rule on board", "Got it: no trailers from now on.", """
        ^ got it|^ noted|^ understood|going forward|from now on|next time|今後|次回|以后|앞으로"""),
    "process": Cue("is about how work is handed in", "Merges to main are released.", """
        commit|commits|committing|push|pushing|main|branch|merge|release|ci|hook|deploy|
        커밋|브랜치|배포|コミット|ブランチ|提交|分支|部署"""),
    "decided": Cue("records a choice", "We decided to keep SQLite.", """
        decided|decision|we chose|we agreed|stick with|go with|going with|switch to|switched to|let's use|we dropped|
        entschieden|décidé|decidimos|решили|決めました|決定|採用|决定|采用|결정"""),
    "duty": Cue("says what must be", "Handlers must not block.", """
        must|has to|have to|needs to be|need to be|required|requires|require|make sure|invariant|muss|müssen|doit|
        debe|нужно|должен|なければ|必要|べき|需要|必须|应该|해야|어야|아야|필요|필수|必須|應該"""),
    "should": Cue("says what should be", "Errors should go to stderr.", "should|shouldn't|sollte|devrait|debería"),
    "forbids": Cue("forbids something", "Don't mock the database.", """
        ^ don't|^ do not|, don't|, do not|please don't|and don't|but don't|should not|shouldn't|must not|^ avoid|
        ^ stop|^ never|don't want|不要|ないで|지 마|지마|지 말|금지"""),
    "prefers": Cue("states a preference", "I prefer small commits.", "i want|i'd like|prefer|we want|we use|^ use"),
    "absolute": Cue("holds without exception", "The cache is never cleared.", """
        always|never|at all|regardless|항상|절대|반드시|常に|必ず|总是|始终"""),
    "limit": Cue("states a limit", "The API returns at most 100 rows.", """
        only|unless|except|at most|limit|by default|
        에서만|에만|때만|제한|기본값|のみ|だけ|デフォルト|只有|只能|默认|預設"""),
    "negates": Cue("says what something does not do", "The client doesn't retry.", """
        doesn't|does not|don't|do not|isn't|is not|aren't|are not|can't|cannot|won't|wasn't|didn't|did not|
        no longer|has no|there's no|there is no|without|ません|できない|않|없|못하|안 되|안됨|
        不会|不能|没有|无法|不會|沒有|無法|不是"""),
    "obstacle": Cue("names an obstacle", "The proxy blocks uploads.", "blocked|blocks|denied|refuses|rejects"),
    "because": Cue("gives a reason", "It hangs because stdin stays open.", """
        because|since|due to|that's why|which is why|which means|, so|weil|parce que|porque|потому что|
        ため|ので|因为|因為|由于|때문|므로|라서|所以"""),
    "cause": Cue("names a cause", "The crash was caused by a stale lock.", """
        cause|caused|causes|causing|culprit|turns out|issue is|issue was|problem is|problem was|problem :|bug is|
        ursache|causa|причина|原因|원인|导致|導致|问题在|問題在"""),
    "instead": Cue("sets one way against another", "It streams instead of buffering.", """
        instead|rather than|, not|but not|replaced|replaces|statt|au lieu|en lugar|вместо|
        ではなく|代わりに|而不是|대신|아니라|아닌|말고"""),
    "purpose": Cue("gives a purpose", "The delay is there to avoid a race.", """
        to avoid|to prevent|to keep|avoids|prevents|ensures|keeps|preserves|fallback|falls back|workaround|
        위해|방지|유지|防ぐ|避免|防止"""),
    "meant": Cue("says that it is meant so", "The list is unsorted on purpose.", """
        intentional|intentionally|deliberate|deliberately|on purpose|by design|of truth|canonical|lives|
        의도|意図|故意"""),
    "behaves": Cue("describes a mechanism", "The parser strips trailing slashes.", """
        returns|throws|reads|writes|sends|runs|uses|treats|expects|accepts|ignores|skips|strips|drops|emits|resolves|
        loads|stores|triggers|depends|relies|assumes|overrides|stays|defaults|사용|반환|저장|호출|使用|返す|返回|调用|呼叫|回傳"""),
    "fault": Cue("describes a fault", "Old sockets leak until the pool hangs.", """
        fails|failing|failed|failure|breaks|broke|broken|crash|crashes|hangs|leak|leaks|race|stale|silently|wrong|
        mismatch|rejected|timeout|bug|flaky|regression|missing|失敗|失败|エラー|错误|錯誤|
        실패|오류|에러|버그|문제|누락"""),
    "fix": Cue("names a remedy", "The fix is to pin the version.", """
        the fix|fix :|solution|fixed by|recommend|해결|解決|解决|修法"""),
    "how": Cue("tells how a job is done", "To release, run `make dist`.", "run `|running `|use `|via `|set `|^ to"),
    "correction": Cue("corrects the agent", "No, the ids are per tenant.", """
        ^ no|^ nope|^ wait|that's wrong|that's not|not what|you should|i said|i told"""),
    "concedes": Cue("follows a correction", "You're right.", "you're right|absolutely right|good point|good catch"),
    "announces": Cue("announces a next step", "Let me look at the tests.", """
        let me|^ now let's|i'll|i will|i need to|^ next|^ first|^ then|^ now i|^ i'm|^ checking|^ waiting|
        겠습니다|게요|確認します|让我|讓我|接下来|接下來"""),
    "recounts": Cue("tells of the speaker's own work", "I've rerun it with my changes.", """
        i've|i hadn't|i haven't|i ran|i just|my change|my changes|my edit|my edits|myself"""),
    "changed": Cue("lists a change", "Added a test.", "^ added|^ updated|^ fixed|^ removed|^ changed|^ moved"),
    "asks": Cue("asks for something", "Can you rerun it?", "can you|could you|would you|can we|please|want you to"),
    "offers": Cue("offers something", "Want me to push?", "if you want|want me|would you like|should i|me know|i can"),
    "moment": Cue("is tied to the moment", "That is unrelated to this commit.", """
        pre existing|unrelated|this commit|this pr|this branch|this change|so far|remaining|still|already|right now|
        for now|today"""),
    "guess": Cue("is a guess", "It might be the cache.", """
        might|maybe|may be|likely|probably|perhaps|seems|looks like|appears|suggests|not sure|could be|whether|
        i bet|i suspect|可能|かもしれ|것 같|아마"""),
    "praise": Cue("is praise or thanks", "Great, much cleaner!", "perfect|great|excellent|thanks|nice|good|clean|done"),
}
# fmt: on

CODE = re.compile(r"`[^`\n]+`")
LINK_TARGET = re.compile(r"\]\([^)\n]{1,400}\)")
TOKEN = re.compile(rf"[^\W_{CJK}]+(?:'[a-z]+)?|[`,—]|[:.](?!\w)")
ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:'[a-z]+)?|[`,]|[:.](?!\w)")
"""The same, and faster."""
NARRATION = re.compile(
    r"[,;—–-] (?:so |and |but |then )?(?:I(?:['’](?:m|ll)| am| will| need to| should| can| want)|[Ll]et me)\b"
)
SUBORDINATE = re.compile(r"(?:If|Since|When|Once|Because|Before|After|To|In|For)\b[^,]*")
FILLERS = frozenset("ok okay alright so well yeah yes yep oh hm hmm also and btw hey , but".split())  # noqa: SIM905


def _index() -> tuple[dict[str, list[str]], dict[tuple[str, str], list[tuple[str, str]]], dict[str, str]]:
    """Single words; longer phrases by their first two tokens; and CJK phrases, which are found as substrings."""
    singles: dict[str, list[str]] = {}
    longer: dict[tuple[str, str], list[tuple[str, str]]] = {}
    ideographic = {}
    for name, cue in CUES.items():
        for phrase in map(str.strip, cue.phrases.split("|")):
            first, *rest = phrase.split()
            if IDEOGRAPHS.match(phrase):
                ideographic[phrase] = name
            elif rest:
                longer.setdefault((first, rest[0]), []).append((f" {phrase} ", name))
            else:
                singles.setdefault(first, []).append(name)
    return singles, longer, ideographic


SINGLES, LONGER, IDEOGRAPHIC = _index()


def without_narration(text: str) -> str:
    """The claim in "The port is fixed, so I'm changing the test", without what the speaker does about it."""
    found = NARRATION.search(text, 30)
    if not found or text.count("`", 0, found.start()) % 2 or SUBORDINATE.fullmatch(text, 0, found.start()):
        return text
    return text[: found.start()].rstrip() + "."


def tokenise(text: str) -> list[str]:
    """Lower-case words and the punctuation that cues use. Inline code is one token, and link targets are left out."""
    if "](" in text:
        text = LINK_TARGET.sub("]", text)
    text = (CODE.sub(" ` ", text) if "`" in text else text).lower().replace("’", "'")
    text = text.replace("never mind", "nevermind").replace("per-", "per")  # neither is a cue
    return (ASCII_TOKEN if text.isascii() else TOKEN).findall(text)


def find_cues(text: str, tokens: list[str] | None = None) -> set[str]:
    """The names of the cues in a sentence."""
    tokens = tokenise(text) if tokens is None else tokens
    # People open with fillers: "ok, so never push to main" starts at "never".
    opening = 0
    while opening < len(tokens) and tokens[opening] in FILLERS:
        opening += 1
    tokens = [*tokens[:opening], "^", *tokens[opening:]]
    found = {name for word in SINGLES.keys() & tokens for name in SINGLES[word]}
    if pairs := LONGER.keys() & pairwise(tokens):
        joined = f" {' '.join(tokens)} "
        found.update(name for pair in pairs for phrase, name in LONGER[pair] if phrase in joined)
    if not text.isascii() and IDEOGRAPHS.search(text):
        found.update(name for phrase, name in IDEOGRAPHIC.items() if phrase in text)
    return found
