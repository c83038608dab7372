"""Telling what a person wrote from what they pasted into the same message."""

import re
from collections.abc import Sequence
from typing import Literal

from hardwon.gate.rules import is_lasting
from hardwon.text.sentences import Sentence
from hardwon.types.gating import Chunk

Voice = Literal["person", "model", "pasted", "output"]
"""`pasted` is prose by or for someone else; `output` is code, a log or a terminal, whoever shows it."""

OUTPUT = re.compile(
    r"""(?:[$❯➜%›]|PS\ \S+>|\S+@\S+\ .{0,60}?[$%\#])\s              # ❯ make test
      | \[[\w:./ -]{1,40}\](?:\s|$)(?<!\d\]\s)                      # [lint:go] 2 issues
      | \[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d: | \[?\d\d:\d\d:\d\d       # 2026-03-02 09:00:00 started
      | (?:[\w.]*(?:Error|Exception)|error|fatal|panic|warning|remote|hint)(?:\[\w+\])?:\s   # KeyError: 'id'
      | (?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS|E\ \ |npm\ (?:ERR!|WARN|error|warn|notice))[\s:]
      | Traceback\ \( | File\ " | at\ \S+\ \( | \S+:\d+:\d*:?\s     # main.go:12:3: unused
      | \S+:\ +(?:error|warning|fatal)\b | \S+\ {4,}\S | "\w+":\s    # ok      ./pkg    1.5s
      | [\u2190-\u21ff\u2500-\u28ff] | '?/[\w.-]+/\S+(?:$|.*\.png'?$)    # a spinner, a drawn box, a dropped file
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
        )[^:]{0,60}:(?:$|\s+["“'>])
      | \b(?:says?|said|wrote|reads|states):\s""",
    re.VERBOSE | re.IGNORECASE,
)
"""Words that hand over to someone else's text, as in "The install page says:"."""
NEW_PARAGRAPH = re.compile(r":[ \\]*\n\s*\n\s*[^\s*\d`-]")
FOR_ANOTHER = re.compile(
    r"""^\W*(?:you\ are\ (?:an?|the\ \w+er)|act\ as|du\ bist\ eine?|eres\ una?|tu\ es\ une?)\b   # You are a reviewer.
      | ^(?:あなたは|你是一)
      | \b(?:write|draft|create|generate|improve|rewrite|need|schreibe?|escribe|écris)\b[^.,]{0,40}?
        \b(?:prompt|persona|instructions\ for|e-?mail\ to|letter|poem|story|quiz)\b               # Draft a prompt.
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""What follows is addressed to another reader, or to a role that ends with the task."""
ASKS_OPINION = re.compile(
    r"""(?:\b(?:this|that|these|the\ following)\b.{0,30}\b(?:advice|tips?|claims?|suggestions?|recommendations?
            | good\ idea|true|wise|any\ good|best\ practice)
        | \b(?:think|make)\ (?:of|about)\ (?:this|that|these|the\ following) | \bdo\ you\ agree | \bthoughts
        )\b[^.?]{0,30}\?""",
    re.VERBOSE | re.IGNORECASE,
)
OPENS_WITH_QUESTION = re.compile(r"(?i)(?!(?:can|could|would|will) you)[^\n.]*\b(?:this|these)\b[^\n.]{0,30}\?[ \\]*\n")
"""As in "what is this?", with the thing on the lines below."""
REPORTS = re.compile(
    r"(?i)\b(?:page|site|article|post|blog|thread|comment|author)\b[^:.]{0,30}\b(?:says|states|reads):"
)
REVIEW_FINDING = re.compile(r"[\W\d]{0,8}(?:Critical|High|Medium|Low|Nit|P[0-3])(?:[:)\]]| Severity)")
OWN_RULES = re.compile(r"\b(?:rules?|conventions?|guidelines?|preferences?|remember)\b", re.IGNORECASE)
SOURCED = re.compile(r"\b(?:says?|said|wrote|from|found|their|copied|pasted)\b(?! now)", re.IGNORECASE)
QUOTATION = re.compile(r"""["“][^"“”]*(?:["”]|$)""")
SHORTEST_QUOTATION = 27
"""With its marks. A shorter one names something."""
TYPESET = re.compile(r"\n#+ |\n\||\*\*|—")
SPEAKS = re.compile(r"\b(?:[Ii]|[Mm]y|[Ww]e|[Ll]et'?s|[Ii]ch|[Jj]e|[Яя])\b|我|私|ください|내가|제가|우리|줘|주세요")
INTRODUCTION = 120
"""A first line shorter than this may only say what is pasted below."""
DOCUMENT = 1500
"""A message of more characters is taken for pasted, unless it shows signs of typing."""
CLOSING_REMARK = 200


def voices(chunk: Chunk, sentences: Sequence[Sentence]) -> list[Voice]:
    """Whose words each sentence is. In doubt they are not the person's, since only those can become a convention."""
    output = _output(sentences)
    if chunk.turn.role != "user" or chunk.subagent:
        quoted = REPORTS.search(chunk.text) if "s:" in chunk.text else None
        own = chunk.start + quoted.end() if quoted else chunk.end
        return [
            "output" if o else "model" if s.end <= own else "pasted" for s, o in zip(sentences, output, strict=True)
        ]
    message, before = chunk.turn.text, chunk.before.text if chunk.before and chunk.before.role != "user" else ""
    listing_rules = _announces_rules(message[:300].partition("\n")[0])
    typed = len(message) > DOCUMENT and _looks_typed(message)
    running: Voice = "pasted" if chunk.start and not listing_rules else "person"
    shown, opinion = OPENS_WITH_QUESTION.match(message), ASKS_OPINION.search(chunk.text)
    found: list[Voice] = []
    for sentence, is_output in zip(sentences, output, strict=True):
        if is_output:
            found.append("output")
            running = "output" if running == "person" and sentence.form != "code" else running
            continue
        if running == "output" and _is_closing_remark(message, sentence):
            running = "person"
        elif running == "person" and not listing_rules and _starts_document(message, sentence, typed):
            running = "pasted"
        asked_about = (shown and sentence.start >= shown.end()) or (opinion and is_lasting(sentence.text))
        found.append("pasted" if running == "person" and (asked_about or _is_quotation(sentence, before)) else running)
        if running == "person" and FOR_ANOTHER.search(sentence.text) and not is_lasting(sentence.text):
            running = "pasted"
        elif running == "person" and _hands_over(message, sentence):
            running = "pasted"
            if not sentence.text.endswith(":"):  # the foreign words follow the colon
                found[-1] = running
    return found


def _output(sentences: Sequence[Sentence]) -> list[bool]:
    """A line of output is output to its end, whatever full stops it holds."""
    found: list[bool] = []
    for sentence in sentences:
        found.append(sentence.form == "code" or bool(OUTPUT.match(sentence.text)) if sentence.opens_line else found[-1])
    return found


def _hands_over(message: str, sentence: Sentence) -> bool:
    """ "The page says:" does, and so does any colon before a paragraph, unless it announces the person's own rules."""
    if ":" not in sentence.text or _announces_rules(sentence.text):
        return False
    return bool(HANDOVER.search(sentence.text) or NEW_PARAGRAPH.match(message, sentence.end - 1))


def _announces_rules(text: str) -> bool:
    return bool(OWN_RULES.search(text)) and not SOURCED.search(text)


def _looks_typed(message: str) -> bool:
    """It starts straight in or with a numbered answer, has no typesetting, and keeps speaking in the first person."""
    if (message.find("\n", 0, INTRODUCTION) >= 0 and not message[0].isdigit()) or TYPESET.search(message):
        return False
    return len(SPEAKS.findall(message)) * 1000 >= len(message)


def _starts_document(message: str, sentence: Sentence, typed: bool) -> bool:
    if sentence.form in ("heading", "row") or REVIEW_FINDING.match(sentence.text):
        return True
    typeset = sentence.text.startswith("**") and len(message) > DOCUMENT / 2
    return typeset or (len(message) > DOCUMENT and not typed and sentence.opens_line and sentence.start > 0)


def _is_quotation(sentence: Sentence, before: str) -> bool:
    """Quoted with marks, or copied from the agent's last message in order to ask about it."""
    text = sentence.text
    quoted = sum(len(found) for found in QUOTATION.findall(text) if len(found) >= SHORTEST_QUOTATION)
    return sentence.form == "quoted" or quoted > len(text) / 2 or (len(text) > 40 and text in before)


def _is_closing_remark(message: str, sentence: Sentence) -> bool:
    """A short last paragraph after a log is the person again. After pasted prose it cannot be told from that prose."""
    return (
        len(message) - sentence.start <= CLOSING_REMARK
        and message[: sentence.start].replace("\\\n", "\n").endswith("\n\n")
        and "\n" not in message[sentence.start :].strip()
    )
