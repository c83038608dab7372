"""Telling what a person wrote from what they pasted into the same message."""

import re
from collections.abc import Sequence
from typing import Literal

from hardwon.learn.gates.sentences import Sentence
from hardwon.types.gating import Chunk

Voice = Literal["person", "model", "pasted", "output"]
"""`pasted` is someone else's prose in a person's message; `output` is code, a log or a terminal, whoever shows it."""

OUTPUT = re.compile(
    r"""(?:[$❯➜%›]|PS\ \S+>|\S+@\S+\ .{0,60}?[$%\#])\s              # ❯ make test
      | \[[\w:./ -]{1,40}\](?:\s|$)(?<!\d\]\s)                      # [lint:go] 2 issues
      | \[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d: | \[?\d\d:\d\d:\d\d       # 2026-03-02 09:00:00 started
      | (?:[\w.]*(?:Error|Exception)|error|fatal|panic|warning|remote|hint)(?:\[\w+\])?:\s   # KeyError: 'id'
      | (?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|E\ \ |npm\ (?:ERR!|WARN|error|warn|notice))[\s:]
      | Traceback\ \( | File\ " | at\ \S+\ \( | \S+:\d+:\d*:?\s     # main.go:12:3: unused
      | diff\ --git | @@\ | [-+=_]{3} | // | \#! | [{}] | </?[a-zA-Z][\w-]*[ >]
      | (?:def|class|func|fn|import|const|let|var|return|if|for|while|except)\ [^ ]+.*(?:[{;]|\):)$
      | [\w.\[\]]+\ ?[+:]?=\ ?\S+$                                  # retries = 3
    """,
    re.VERBOSE,
)
HANDOVER = re.compile(
    r"""(?:\b(?:says?|said|wrote|writes|reads|states?|sent|suggest(?:s|ed)|quot(?:e|ing)|past(?:e|ed|ing)|copied)\b
          | \b(?:page|site|website|article|post|blog|thread|e-?mail|message|ticket|issue|docs?|documentation|readme
               |log|logs|output|error|review|report|comments?|feedback|answer|text|snippet|https?://\S+)\b
          | \b(?:found|read|got|see|check|at|about|summari[sz]e|translate|explain)\ this\b
        )[^:]{0,60}:(?:$|\s+["“'>])""",
    re.VERBOSE | re.IGNORECASE,
)
"""Words that hand over to someone else's text, as in "The install page says:"."""
OWN_RULES = re.compile(r"\b(?:rules?|conventions?|guidelines?|preferences?|remember)\b", re.IGNORECASE)
SOURCED = re.compile(r"\b(?:says?|said|wrote|from|found|their|copied|pasted)\b(?! now)", re.IGNORECASE)
QUOTATION = re.compile(r"""["“][^"“”]{25,}(?:["”]|$)""")
DOCUMENT = 1500
"""Few people type more characters than this into one message."""
CLOSING_REMARK = 200


def voices(chunk: Chunk, sentences: Sequence[Sentence]) -> list[Voice]:
    """Whose words each sentence is. In doubt they are not the person's, since only those can become a convention."""
    if chunk.turn.role != "user" or chunk.subagent:
        return ["output" if _is_output(sentence) else "model" for sentence in sentences]
    message = chunk.turn.text
    listing_rules = bool(sentences) and chunk.start == 0 and _announces_rules(sentences[0].text)
    pasting = chunk.start > 0
    found: list[Voice] = []
    for sentence in sentences:
        if _is_output(sentence):
            found.append("output")
            pasting = pasting or sentence.form != "code"
            continue
        pasting = pasting or (not listing_rules and _starts_document(message, sentence))
        foreign = pasting and not _is_closing_remark(message, sentence, found)
        found.append("pasted" if foreign or _is_quotation(sentence) else "person")
        pasting = pasting or (_hands_over(sentence.text) and not _announces_rules(sentence.text))
    return found


def _is_output(sentence: Sentence) -> bool:
    return sentence.form == "code" or (sentence.opens_line and bool(OUTPUT.match(sentence.text)))


def _hands_over(text: str) -> bool:
    return ":" in text and bool(HANDOVER.search(text))


def _announces_rules(text: str) -> bool:
    return bool(OWN_RULES.search(text)) and not SOURCED.search(text)


def _starts_document(message: str, sentence: Sentence) -> bool:
    if sentence.form in ("heading", "row"):
        return True
    return len(message) > DOCUMENT and sentence.opens_line and sentence.start > 0


def _is_quotation(sentence: Sentence) -> bool:
    quoted = sum(len(found) for found in QUOTATION.findall(sentence.text))
    return sentence.form == "quoted" or quoted > len(sentence.text) / 2


def _is_closing_remark(message: str, sentence: Sentence, earlier: Sequence[Voice]) -> bool:
    """A short last paragraph after a log is the person again. After pasted prose it cannot be told from that prose."""
    paragraph = message.rfind("\n\n", 0, sentence.start + 1)
    if paragraph < 0 or len(message) - paragraph > CLOSING_REMARK or "\n" in message[paragraph:].strip():
        return False
    return "output" in earlier and "pasted" not in earlier[: earlier.index("output")]
