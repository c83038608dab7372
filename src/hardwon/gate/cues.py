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
    "lasting": Cue("sets a lasting rule", "From now on, squash before merging.", """
        ^ always|^ never|, always|, never|: always|: never|please always|please never|we always|we never|to always|
        to never|must always|must never|should always|you should never|we should never|don't ever|do not ever|
        from now on|going forward|in future|as a rule|our convention|convention is|our rule|the rule is|rule is :|
        our rules|our conventions|house rules|our policy|policy is|remember to|remember :|^ rule :|in this repo we|
        in this project we|in this codebase we|stop using|ab jetzt|ab sofort|bitte immer|^ immer|niemals|^ nie|
        désormais|^ toujours|ne jamais|^ siempre|^ nunca|a partir de ahora|de ahora en adelante|^ sempre|
        d'ora in poi|всегда|никогда|впредь|必ず|常に|今後|絶対に|禁止|ないこと|以后|今后|从现在|始终|总是|永远|
        必须|务必|一律|항상|반드시|절대|앞으로"""),
    "decided": Cue("records a choice", "We decided to keep SQLite.", """
        decided|we chose|i chose|we agreed|we picked|settled on|opted|stick to|stick with|sticking with|go with|
        going with|went with|switch to|switching to|switched to|switch from|migrate to|let's use|let's keep|
        let's drop|we'll use|we will use|we dropped|decision :|the decision is|i'm fine|i am fine|changed my mind|
        entschieden|beschlossen|décidé|decidimos|decidido|deciso|решили|決めました|決めた|決定|ことにし|採用|决定|
        采用|결정|하기로"""),
    "duty": Cue("says what must be", "Handlers must not block.", """
        must|mustn't|has to|have to|needs to be|need to be|required|requires|require|mandatory|make sure|invariant|
        muss|müssen|doit|il faut|debe|hay que|deve|нужно|должен|должны|なければ|べき|需要|应该|해야"""),
    "should": Cue("says what should be", "Errors should go to stderr.", """
        should|shouldn't|ought to|supposed to|sollte|sollten|devrait|debería"""),
    "forbids": Cue("forbids something", "Don't mock the database.", """
        ^ don't|^ do not|, don't|, do not|please don't|pls don't|, no|please do not|and don't|but don't|should not|
        shouldn't|must not|^ avoid|^ stop|we don't use|we do not use|don't want|not allowed|: don't|不要|ないで|
        하지 마|지 마세요"""),
    "prefers": Cue("states a preference", "I'd rather have small commits.", """
        i want|i'd like|i would like|prefer|preferred|i'd rather|i like|i don't like|i hate|we want|only want|
        actually want|basically want|i'd love|i would|we use|we only use|we keep|^ use|^ only|^ keep|
        please use"""),
    "we": Cue("speaks for the project", "We deploy on Fridays.", "we|we're|our"),
    "absolute": Cue("holds without exception", "The cache is never cleared.", """
        always|never|every|at all|regardless|forever|immer|toujours|jamais|siempre|nunca"""),
    "limit": Cue("states a limit", "The API returns at most 100 rows.", """
        only|unless|except|at most|limit|limited to|caps|maximum|by default|defaults to|default is|as a default"""),
    "negates": Cue("says what something does not do", "The client doesn't retry.", """
        doesn't|does not|don't|do not|isn't|is not|aren't|are not|can't|cannot|won't|would not|wouldn't|wasn't|
        weren't|didn't|did not|could not|couldn't|no longer|has no|have no|there's no|there is no|lacks|without"""),
    "because": Cue("gives a reason", "It hangs because stdin stays open.", """
        because|since|due to|that's why|that is why|which is why|the reason|cuz|weil|parce que|porque|perché|
        потому что|ため|ので|なぜなら|因为|由于|때문"""),
    "cause": Cue("names a cause", "The crash was caused by a stale lock.", """
        root cause|caused by|causes|causing|caused|the cause|culprit|turns out|turned out|was actually|
        the issue is|the issue was|the problem is|the problem was|the bug is|the bug was|the bug :|the problem :|
        the issue :|^ problem :|^ cause :|real issue|core issue|real problem|the failure is|the failure was|
        ursache|la cause|la causa|причина|原因|원인"""),
    "so": Cue("draws a consequence", "The token expires, so the retry fails.", """
        , so|— so|so that|which means|this means|that means|meaning|therefore|as a result|leads to|resulting in|
        otherwise|, which|this meant"""),
    "instead": Cue("sets one way against another", "It streams instead of buffering.", """
        instead of|instead|rather than|, not|but not|in favor of|in favour of|replaced|replaces|replacing|unlike|
        whereas|statt|anstatt|au lieu de|en lugar de|вместо|ではなく|代わりに|而不是|대신"""),
    "but": Cue("notes a conflict", "It passes locally but not in CI.", """
        but|however|although|even though|even if|while"""),
    "purpose": Cue("gives a purpose", "The delay is there to avoid a race.", """
        to avoid|to prevent|to keep|to ensure|avoids|prevents|ensures|ensuring|avoiding|keeps|preserves|preserve|
        intentional|intentionally|deliberate|deliberately|on purpose|by design|for consistency|compatibility|
        fallback|falls back|fall back|workaround|trade off|tradeoff"""),
    "behaves": Cue("describes a mechanism", "The parser strips trailing slashes.", """
        returns|throws|reads|writes|sends|runs|uses|treats|expects|accepts|rejects|ignores|skips|strips|drops|
        handles|checks|emits|reports|resolves|loads|stores|points|maps|takes|gets|sets|calls|triggers|blocks|
        allows|applies|depends|relies|supports|support|assumes|overrides|overwrites|matches|creates|starts|exits|
        lives|stays|goes|means|holds|defaults|swallows|caches|parses|converts|picks|becomes|needs"""),
    "fault": Cue("describes a fault", "Old sockets leak until the pool hangs.", """
        fails|failing|failed|failure|breaks|broke|broken|crash|crashes|hangs|hang|leaks|leak|leaking|race|deadlock|
        stale|silently|wrong|incorrect|mismatch|rejected|rejecting|refused|timeout|times out|bug|corrupt|flaky|
        overflow|regression|missing|misses|lost|ignored|deprecated|unsupported|conflict|brittle"""),
    "is": Cue("says what something is", "The store is append-only.", "is|are|was|were"),
    "when": Cue("states a condition", "When the queue is empty it sleeps.", "when|whenever|if|once|until|as long as"),
    "finding": Cue("reports a finding", "Key insight: the ids are reused.", """
        i found|found a|found the|confirmed|confirms|key insight|key finding|gotcha|caveat|note :|note that|
        important|interesting|i see|exposed|revealed|known issue|tip|actually|in fact"""),
    "fix": Cue("names a remedy", "The fix is to pin the version.", """
        the fix|fix :|the solution|solution :|fixed by|approach :|goal :|i recommend|my recommendation|
        recommendation :|the cleanest|the safer|the right"""),
    "how": Cue("tells how a job is done", "To release, run `make dist`.", """
        run `|running `|use `|via `|set `|^ to|you can run|you need to|you have to|env var|environment variable|
        process is|workflow is|steps are|before pushing|before committing|before merging|before a release"""),
    "correction": Cue("corrects the agent", "No, the ids are per tenant.", """
        ^ no|^ nope|^ wait|that's wrong|that's not|this is not|not what|you should|why did you|i said|i told you"""),
    "concedes": Cue("follows a correction", "You're right.", """
        you're right|you are right|absolutely right|good point|good catch|good call|my mistake|sorry"""),
    "announces": Cue("announces a next step", "Let me look at the tests.", """
        let me|^ now let's|^ let's check|^ let's see|^ let's run|^ let's test|i'll|i will|i'm going to|i need to|
        i should|i want to|^ next|^ first|^ then|^ now i|^ now update|^ now add|^ now run|^ now fix"""),
    "busy": Cue("narrates work in progress", "I'm checking the diff.", "^ i'm|^ i am|^ checking|^ reviewing|^ waiting"),
    "myself": Cue("is about the speaker's own work", "My edit broke an import.", """
        i|i'm|i've|my|accidentally|i have"""),
    "changed": Cue("lists a change", "Added a test for the parser.", """
        ^ added|^ updated|^ created|^ fixed|^ removed|^ changed|^ renamed|^ moved|^ implemented|^ new|— added|
        : added|i've added|i added|i've updated|i updated|i've created|i've successfully|i've fixed"""),
    "now": Cue("describes a new state", "The list now sorts by date.", "now|currently"),
    "order": Cue("orders a single task", "Add a button to the form.", """
        ^ add|^ update|^ create|^ fix|^ remove|^ change|^ check|^ verify|^ review|^ read|^ open|^ write|^ look|
        ^ implement|^ commit|^ push|^ delete|^ find|^ test|^ try|^ generate|^ give|^ show|^ tell|^ explain|
        ^ continue|^ focus|^ return|^ report|^ provide|^ list|^ see|^ click|^ start|^ go|^ make|^ put|^ copy|
        ^ summarize|^ investigate"""),
    "asks": Cue("asks for something", "Can you rerun it?", """
        can you|could you|would you|can we|could we|please|want you to|need you to|help me|for me|your help|
        ask you"""),
    "inquires": Cue("asks for information", "What does this flag do?", """
        ^ what|^ what's|^ how|^ why|^ where|^ is|^ are|^ does|^ do you|^ do we|^ did|^ would|^ isn't|^ don't we|
        can you list|can you check|can you review|can you look|can you explain|can you read|can you give|
        can you show|have a look|take a look|help me understand|tell me|give me|explain|any idea|an overview"""),
    "offers": Cue("offers something", "Want me to push?", """
        if you want|want me to|would you like|should i|let me know|do you want|i can|ready to|ready for"""),
    "status": Cue("reports a status", "All tests pass.", """
        tests pass|tests passed|all pass|passing|passes|passed|is clean|are clean|green|committed|pushed|
        successfully|done|complete|completed|finished|in place|are in|is in .|looks good|verified|still running|
        waiting|landed"""),
    "moment": Cue("is tied to the moment", "That is unrelated to this commit.", """
        pre existing|unrelated|this commit|this pr|this branch|this change|these changes|this session|so far|
        earlier|remaining|still|again|already|right now|for now|this time|just now|working tree|unstaged|
        uncommitted|yesterday|today|the new|the old|above|below"""),
    "chores": Cue("is about routine upkeep", "One import is unused.", """
        import|imports|unused|typo|formatting|indentation|lint|linting|typecheck|assertion|assertions|readme|docs|
        changelog|comment|coverage|test|tests|wording|documentation|review|findings|commit|summary|section|diff"""),
    "guess": Cue("is a guess", "It might be the cache.", """
        might|maybe|may be|likely|probably|perhaps|seems|seem|looks like|appears|i bet|i suspect|suggests|possibly|
        not sure|could be|must be that|i wonder|i guess|i suppose|whether"""),
    "option": Cue("weighs an option", "Option B could reuse the pool.", """
        option|options|alternative|alternatively|could|would|pros|cons|^ or|consider|i'd"""),
    "you": Cue("addresses the reader", "You can reload the page.", "you|your|you'll|you're|you've"),
    "praise": Cue("is praise or thanks", "Great, much cleaner!", """
        perfect|great|excellent|thanks|thank you|nice|awesome|comprehensive|cleaner|better|good|clean|robust|
        proper|nevermind"""),
    "presents": Cue("introduces something else", "Here's what changed:", """
        here's|here is|here are|the following|as follows|based on|looking at"""),
    "points": Cue("points back", "That one is fine.", """
        ^ this|^ that|^ it|^ it's|^ that's|^ these|^ those|^ they|^ they're|^ both|^ which|^ same"""),
}
# fmt: on

CODE = re.compile(r"`[^`\n]+`")
LINK_TARGET = re.compile(r"\]\([^)\n]{1,400}\)")
TOKEN = re.compile(rf"[^\W_{CJK}]+(?:'[a-z]+)?|[`,—]|[:.](?!\w)")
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
    text = CODE.sub(" ` ", text).lower().replace("’", "'")
    # Neither "never mind" nor the tag in "it is cached, no?" forbids anything.
    return TOKEN.findall(text.replace("never mind", "nevermind").replace(", no?", "?"))


def find_cues(text: str, tokens: list[str] | None = None) -> set[str]:
    """The names of the cues in a sentence."""
    tokens = tokenise(text) if tokens is None else tokens
    # People open with fillers: "ok, so never push to main" starts at "never".
    opening = next((at for at, token in enumerate(tokens) if token not in FILLERS), 0)
    tokens = [*tokens[:opening], "^", *tokens[opening:]]
    found = {name for word in SINGLES.keys() & tokens for name in SINGLES[word]}
    if pairs := LONGER.keys() & pairwise(tokens):
        joined = f" {' '.join(tokens)} "
        found.update(name for pair in pairs for phrase, name in LONGER[pair] if phrase in joined)
    if not text.isascii() and IDEOGRAPHS.search(text):
        found.update(name for phrase, name in IDEOGRAPHIC.items() if phrase in text)
    return found
