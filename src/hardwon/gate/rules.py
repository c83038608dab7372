"""The plain forms in which a person sets a lasting rule, limits an order to one occasion, or takes a rule back.

These are grammar, not judgement: each table has an example beside each pattern, and no pattern names a subject.
"""

import re
from functools import lru_cache

START = r"(?:^\W*(?:(?:ok(?:ay)?|yes|yeah|no|also|and|but|so|btw|oh)\W+)*|(?<=[,;:—–] )(?:and |but |so )?)(?:please )?"
ORDER = (
    r"(?:ever )?(?!(?:mind|again|been|seen|had|heard|got|gets?|see|the same|a|an|ends? up|hit|run into)\b)"
    r"(?!(?:thought|saw|knew|did|done|was|went|made|said|found|took|came|meant|understood|felt|told|ran)\b)"
    r"(?:embed|bring|ping|\w*(?:eed|ss|us)|(?!\w+(?:ed|ing|s)\b)[\w`])"
)
"""A verb's plain form. "Never worked" and "always fails" are complaints."""
IN_SPANISH = r"(?!(?:me|se|te|le|lo|nos|he|ha|que|es|está|sale|falla|falha|da|dá|funciona|aparece|tengo|el|la|o|mi)\b)"

# fmt: off
RULES = {
    "Never push to main.": rf"{START}(?:always|never) {ORDER}",
    "Use integers, never floats.": r"^(?:use |.* (?:must|should) ).*, never \w",
    "Releases must always be cut from a tag.":
        r"\b(?:must|should|shall|you to|remember to|sure to|we (?:have|need) to) (?:always|never) (?!have \w+e[dn])",
    "We always deploy from main.": rf"\bwe (?:always|never) (?!have\b){ORDER}|\b(?:don't|do not) ever\b",
    "From now on, squash.": r"\b(?:from now on|going forward|as a rule)\b|^\W*in (?:the )?future\b",
    "Our convention is tabs.":
        r"\b(?:our|the house) (?:rule|convention|policy)s? (?:is|are)\b|\bin this \w+,? we use\b",
    "Remember: the clock is UTC.": rf"{START}(?:remember(?:[:,]| that\b)|(?:rule|convention):|keep in mind[:,])",
    "Remember to tag every release.": r"^\W*(?:remember|don't forget) to .*\b(?:every|each|whenever)\b",
    "Ab jetzt keine Sterne.":
        r"\b(?:ab (?:jetzt|sofort)|(?:zu)?künftig|in zukunft|merke? dir|vergiss nicht[:,]|denk da?ran[:,])",
    "Bitte niemals direkt pushen.":
        r"(?:\bbitte|\b(?:muss|müssen|soll\w*|darf|dürfen)\b.*|^(?:ver|be)?(?:wende|nutze|schreibe?|mache?|führe)) "
        r"(?:immer|nie|niemals)\b|^(?:immer|nie|niemals) .*n[.!]?$",
    "Ne jamais pousser sans revue.":
        r"\b(?:désormais|dorénavant|à partir de maintenant|ne jamais|(?:faut|doit|doivent) (?:toujours|jamais))\b"
        r"|^(?:toujours \w+(?:er|ir|re)|(?:n'|ne )?\w+(?:ez|ise) (?:toujours|jamais))\b"
        r"|^(?:retiens|souviens-toi|n'oublie pas)\b",
    "A partir de ahora usa pnpm.":
        r"\b(?:a partir de a[gh]ora|de a[gh]ora e[nm] (?:adelante|diante)|d'ora in (?:poi|avanti))\b"
        r"|^(?:recuerda|no olvides|lembre(?:-se)?|ricorda)(?:[:,]| que\b| che\b)",
    "Nunca hagas push a main.":
        rf"^(?:por favor,? )?(?:si?empre|nunca) {IN_SPANISH}|^non \w+re mai\b"
        r"|(?:^(?:us[ae]|utiliza|ejecuta|escribe|haz)|\b(?:debe\w*|deve\w*|hay que)\b.*) (?:si?empre|nunca)\b",
    "Всегда запускай тесты.":
        r"\b(?:впредь|отныне|с этого момента|запомни|не забывай)\b|\b(?:нужно|надо|долж\w+) всегда\b"
        r"|\b(?:всегда|никогда не) \w+(?:й|йте|ите|и|ть)\b|^\w+й(?:те)? всегда\b",
    "以后提交前要跑测试。":
        r"(?<![^，,。])(?:以[后後]|今[后後]|[从從][现現]在|请?[记記]住)"
        r"|必[须須]|[务務]必|一律|禁止(?!され)|永[远遠]不要",
    "必ずテストを実行してください。": r"(?:必ず|常に|絶対に).*(?:ください|こと|して|ないで)|覚えておいて",
    "항상 테스트를 실행하세요.": r"(?:항상|반드시|절대).*(?:세요|해줘|할 것|마|해야)|^앞으로",
}
COMPLAINTS = {
    "Immer noch derselbe Fehler.": r"\bimmer (?:noch|wieder)\b|\bnoch nie\b",
    "Nunca sale el mismo error.": r"\b(?:el mismo|o mesmo|lo stesso|l[ea] même)\b",
    "It must never have run.": r"\b(?:must|should) never have\b|\b(?:that|this) should never happen\b",
}
OCCASIONS = {
    "For now, never run them.":
        r"\b(?:for (?:now|the moment|the time being)|right now|temporarily|this (?:time|once|week)|in a hurry|tonight"
        r"|(?<!from )(?<!starting )(?<!as of )today(?!')|yet\W*$)",
    "Just for this task, use the mock.":
        r"\b(?:for|in|during|on) (?:the rest of )?this (?:one\b|(?:task|pr|session|chat|conversation|change|ticket"
        r"|issue|branch|run|fix|step|phase|round|audit|review|demo|experiment|refactor\w*|migration)\b)",
    "Never deploy until tomorrow.": r"\b(?:until|till) (?:\d|tomorrow|lunch|then|next|further|i |\w+day\b)",
    "Vorerst nie deployen.": r"\b(?:vorerst|erstmal|(?<!ab )heute|diesmal|für diese[ns]? (?:aufgabe|task|mal))\b",
    "Por ahora nunca despliegues.":
        r"\b(?:por (?:ahora|enquanto|ora)|de momento|(?<!desde )hoy|hoje|oggi|esta (?:vez|tarea|tarefa))\b",
    "Pour l'instant, ne jamais pousser.": r"\b(?:pour (?:l'instant|le moment)|aujourd'hui|cette (?:fois|tâche))\b",
    "Сегодня всегда пропускай тесты.": r"^пока\b|\b(?:пока что|сегодня|на этот раз|(?:для|в) этой задач)",
    "这次必须跳过测试。":
        r"[暂暫][时時]|[这這]次|本次|今天|[这這][个個]任[务務]|今回|今日は|とりあえず|一旦|일단|이번|오늘",
}
WITHDRAWALS = {
    "Forget what I said about tabs.":
        r"\b(?:forget|ignore|disregard|drop|scrap|scratch|cancel|take back) (?:about )?"
        r"(?:what i (?:said|told you)|(?:that|my|our)(?: [\w-]+){0,2} (?:rule|instruction)|the rule about)\b",
    "That rule no longer applies.": r"\b(?:rule|convention)\b.*\b(?:no longer (?:applies|holds)|is (?:void|withdrawn))",
    "Scratch that.":
        r"^\W*(?:(?:actually|no|wait|sorry)\W+)*(?:scratch that|forget that|i take that back)(?:\W*$|[,;:])",
    "Vergiss, was ich über Tabs gesagt habe.": r"\bvergiss,? (?:was ich|die regel)|\bregel\b.*\bgilt nicht mehr",
    "Olvida lo que dije.":
        r"\bolvida (?:lo que|la regla)|\bregla\b.*\bya no (?:se )?aplica|\boublie (?:ce que|la règle)",
    "Забудь, что я говорил.": r"\bзабудь,? (?:что я|правило)|忘[掉记記了]我?之前|规则.*(?:作废|不再适用)",
}
SETTLED = {
    "We decided to keep SQLite.": r"^\W*we(?:'ve| have)? (?:decided|agreed) (?:to|on|that|against) ",
    "We use tabs, not spaces.": r"^(?:we (?:only )?use |i prefer (?!if|that|we|you|to|the|option|it\b))",
    "Use tabs for indentation.":
        r"^(?:use|prefer) (?!(?:the|an?|this|that|it|my|your)\b)[\w.+`…-]+ (?:for|over) \w+\.?$",
    "Use uv instead of pip.":
        r"^(?:use|prefer) [\w.+`…-]+,? (?:not|instead of|rather than) [\w.+`…-]+(?:\.?$| (?:for|to) )",
    "Commit messages must be in English.": r"^(?!(?:the|these|those|its?|this|both)\b)(?:\w+ ){0,2}\w+[^s\W]s must ",
    "We deploy with `make ship`.": r"^we [a-z]+(?<!ed) (?:\w+ ){0,3}(?:with|via|using|by running) `",
    "Run `make check` before pushing.": r"^(?:to \w[^,`]{2,40}, run `|run `[^`]+` before \w+ing)",
}
"""Without "always", but just as plainly about how things are done here."""
# fmt: on


def _any(*tables: dict[str, str]) -> str:
    """For lower-case text. It is tried only where a word can start, which takes a third of the time."""
    return rf"(?:^|\b(?=\w)|(?=[\u3040-\ud7af]))(?:{'|'.join(p for table in tables for p in table.values())})"


# Compiled on first use, by `re`: most commands never ask.
_LASTING, _COMPLAINT, _OCCASION, _WITHDRAWAL = _any(RULES, SETTLED), *map(_any, (COMPLAINTS, OCCASIONS, WITHDRAWALS))
_ASKS = r"^(?:can|could|would|will) (?:you|we) (?:please )?"
_QUOTED = r"`[^`]*`|\"[^\"]*\"|“[^”]*”"


def rule_cues(text: str) -> set[str]:
    """What these forms add to the cues of a person's sentence."""
    if withdraws(text):
        return {"withdraws"}
    return {"lasting"} if is_lasting(text) else {"occasion"} if is_occasional(text) else set()


def is_lasting(text: str) -> bool:
    """Whether a sentence has the form of a lasting rule. Who said it is for the caller to know."""
    text = _own_words(text)
    if text.endswith(("?", "？")):
        text, asks = re.subn(_ASKS, "", text)
        if not asks:
            return False
    return bool(re.search(_LASTING, text)) and not (re.search(_COMPLAINT, text) or is_occasional(text))


def is_occasional(text: str) -> bool:
    return bool(re.search(_OCCASION, _own_words(text)))


def withdraws(text: str) -> bool:
    return not text.endswith(("?", "？")) and bool(re.search(_WITHDRAWAL, _own_words(text)))


@lru_cache(maxsize=8)
def _own_words(text: str) -> str:
    return re.sub(_QUOTED, "`…`", text).replace("’", "'").replace("**", "").lower()
