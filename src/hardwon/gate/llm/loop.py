"""One step of the gated recurrent loop, and the count of what steps have cost."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from hardwon.agents.headless import ask_agent
from hardwon.errors import Unavailable
from hardwon.gate.llm.events import Outcome, Usage
from hardwon.gate.llm.prompts import step_prompt
from hardwon.gate.llm.replies import parse_reply, within
from hardwon.gate.llm.windows import Span, Window, locate
from hardwon.models.chat import Completion, Llm, Message, complete, context_advice, prompt_tokens
from hardwon.redact import redact
from hardwon.text.plain import printable

REPLY_FACTOR = 3
"""A reply holds reasoning and quotes besides the memory, so it may be this many times the memory's size."""


class OverBudget(Unavailable):
    """The next call could take the run past its token budget."""


class LoopStep(Struct, frozen=True):
    verdict: Outcome
    memory: str
    """After the step: the candidate if the update gate opened, else the previous memory."""
    spans: tuple[Span, ...] = ()
    end: bool = False

    @property
    def decided(self) -> bool:
        return self.verdict in ("yes", "no")


class Loop:
    """The one way to a model: within a budget, counted, and with whatever goes out or comes back redacted."""

    def __init__(self, llm: Llm, budget: int | None = None) -> None:
        self.llm = llm
        self.usage = Usage()
        self.failure = ""
        """Why the latest call that failed did."""
        self._budget = budget

    def step(self, question: str, window: Window, memory: str) -> LoopStep:
        """Show the model one window. Raises `Unavailable` if it cannot be asked or did not see all of it."""
        prompt = step_prompt(question, window, memory, self.llm.memory_tokens)
        reply = parse_reply(self.call(prompt, self.llm.memory_tokens * REPLY_FACTOR).text)
        if reply is None:
            self.usage.malformed += 1
            return LoopStep("malformed", memory)
        if not reply.update:
            return LoopStep("no", memory, end=reply.end)
        spans = sorted({span for quote in reply.quotes if (span := locate(quote, window))})
        if not spans:
            self.usage.unquoted += 1
            return LoopStep("unquoted", memory)
        return LoopStep("yes", within(reply.memory, self.llm.memory_tokens), tuple(spans), reply.end)

    def call(self, prompt: Sequence[Message], max_tokens: int) -> Completion:
        """A reply that was broken off has no text."""
        most = prompt_tokens(prompt) + max_tokens
        if self._budget is not None and self.usage.tokens + most > self._budget:
            left = max(self._budget - self.usage.tokens, 0)
            raise OverBudget(
                f"The token budget is spent: {left:,} are left, and a call may take {most:,}. "
                "Go on tomorrow, or raise llm.daily_tokens"
            )
        redacted = [Message(role=each["role"], content=redact(each["content"])) for each in prompt]
        try:
            completion = self._send(redacted, max_tokens)
        except Unavailable as error:
            self.usage.failures += 1
            self.failure = str(error)
            raise
        return replace(completion, text=redact(printable(completion.text)) if completion.finished else "")

    @contextmanager
    def judging(self, useless: type[Exception]) -> Iterator[None]:
        """Counts the last reply as malformed if `useless` is raised."""
        try:
            yield
        except useless:
            self.usage.malformed += 1
            self.failure = "its reply was of no use"  # It is logged for good, so it must not quote the history.
            raise

    def _send(self, prompt: Sequence[Message], max_tokens: int) -> Completion:
        completion = ask_agent(self.llm, prompt) if self.llm.agent else complete(self.llm, prompt, max_tokens)
        self.usage.calls += 1
        self.usage.tokens += completion.tokens
        if completion.cut_at:
            advice = context_advice(prompt_tokens(prompt) + max_tokens)
            raise Unavailable(f"{self.llm.shown_url} read only {completion.cut_at:,} tokens. {advice}")
        return completion
