"""The settings of the chat model, and completions from an OpenAI-compatible server."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

import msgspec
from msgspec import Meta, Struct

from hardwon.config import did_you_mean
from hardwon.errors import Unavailable
from hardwon.models.endpoint import Endpoint, Refused, TooLong, post
from hardwon.text.plain import CHARACTERS_PER_TOKEN, count_tokens, one_line

USUAL_CUTS = tuple(2**power for power in range(10, 17))
"""Sizes to which servers cut a prompt in silence. Ollama keeps half of its context, which is 4,096 by default."""
FEWEST_READ = 0.7
"""Of the tokens that a prompt's length suggests. No tokenizer needs fewer."""
HEADLESS_AGENTS = ("claude-code", "codex", "gemini", "opencode", "pi")
UNFINISHED = ("length", "content_filter")

_refused: dict[tuple[str, str], set[str]] = {}
"""The request fields that each URL's model has turned down, so that it is asked wrongly only once."""


class Llm(Endpoint, frozen=True, forbid_unknown_fields=True):
    """The `llm` section of the config."""

    agent: str = ""
    """The person's own coding agent, in place of `url`."""
    timeout: float = 300.0
    curate: bool = False
    """Curate a project's brief after a conversation, at most once a day."""
    gate: bool = False
    """Run the LLM gate after each ingest. Without it, only commands that say so call the model."""
    prefilter: bool = False
    """Show the model only chunks that the default gate accepts."""
    brief: bool = False
    """Let the model write the project's brief too."""
    step_tokens: Annotated[int, Meta(ge=64)] = 5000
    memory_tokens: Annotated[int, Meta(ge=32, le=1024)] = 1024
    daily_tokens: Annotated[int, Meta(ge=0)] = 1_000_000
    request: dict[str, Any] = {}
    """More fields for each request, such as llama.cpp's `lora` or Ollama's `reasoning_effort`. None removes one."""

    def __post_init__(self) -> None:
        if self.agent and self.agent not in HEADLESS_AGENTS:
            raise ValueError(f'hardwon cannot ask the agent "{self.agent}"{did_you_mean(self.agent, HEADLESS_AGENTS)}')
        if self.agent and self.url:
            raise ValueError("set agent or url, not both")

    @property
    def configured(self) -> bool:
        return bool(self.agent or (self.url and self.model))

    @property
    def name(self) -> str:
        return self.model or self.agent

    @property
    def recipient(self) -> str:
        """Who is sent the text, in words."""
        place = f"your {self.agent}" if self.agent else self.shown_url
        return f"{self.model} at {place}" if self.model else place


class Message(TypedDict):
    role: str
    content: str


class Completion(Struct, frozen=True):
    """A reply and its cost, as the server counts it or else as estimated."""

    text: str
    tokens: int
    cut_at: int = 0
    """The size to which the server seems to have cut the prompt, if it did."""
    finished: bool = True
    """False if the reply was broken off, so that it may lack anything."""


class _Content(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Content
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: Annotated[int, Meta(ge=0, le=10**9)] | None = None
    completion_tokens: Annotated[int, Meta(ge=0, le=10**9)] | None = None


class _Reply(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


def complete(llm: Llm, messages: Sequence[Message], max_tokens: int) -> Completion:
    """Ask for the likeliest reply. Raises `Unavailable` unless the server answers with a chat completion."""
    estimate = prompt_tokens(messages)
    try:
        reply = msgspec.convert(_ask(llm, messages, max_tokens), _Reply)
    except msgspec.ValidationError as error:
        raise Unavailable(f"{llm.shown_url} did not answer with a chat completion ({error}); check llm.url") from None
    except TooLong as error:
        raise Unavailable(f"{error}. {context_advice(estimate + max_tokens)}") from None
    choice, usage = reply.choices[0], reply.usage or _Usage()
    text, read = choice.message.content or "", usage.prompt_tokens or estimate
    tokens = read + (usage.completion_tokens or count_tokens(text))
    return Completion(text, tokens, read if _was_cut(messages, read) else 0, choice.finish_reason not in UNFINISHED)


def _ask(llm: Llm, messages: Sequence[Message], max_tokens: int) -> Any:
    """Reasoning models refuse a temperature and the limit's older name, and Ollama knows only that one."""
    refused = _refused.setdefault((llm.url, llm.model), set())
    while True:
        newer = "max_tokens" in refused or llm.request.get("max_completion_tokens")
        ours = {"temperature": 0, "max_completion_tokens" if newer else "max_tokens": max_tokens}
        ours = {name: value for name, value in ours.items() if name not in refused and name not in llm.request}
        fields = {name: value for name, value in (ours | llm.request).items() if value is not None}
        try:
            return post(llm, "/chat/completions", fields | {"model": llm.model, "messages": messages})
        except Refused as error:
            said = error.said.lower() if error.status in (400, 422) else ""
            if not (named := {name for name in ours if name in said and name != "max_completion_tokens"}):
                raise
            refused |= named


def _was_cut(messages: Sequence[Message], read: int) -> bool:
    """Whether the server read less than the prompt. It does not say so, but its count gives it away."""
    at_a_usual_size = any(abs(read - size) <= 8 for size in USUAL_CUTS) and read < prompt_tokens(messages) * 0.95
    suggested = sum(len(one_line(message["content"])) for message in messages) / CHARACTERS_PER_TOKEN
    return at_a_usual_size or USUAL_CUTS[0] <= read < suggested * FEWEST_READ


def prompt_tokens(messages: Sequence[Message]) -> int:
    return sum(count_tokens(message["content"]) for message in messages)


def context_advice(needed: int) -> str:
    return (
        f"The server's context is too small for a call of about {needed:,} tokens. Raise it (OLLAMA_CONTEXT_LENGTH, "
        "llama-server -c, vllm --max-model-len) or, for the LLM gate, lower llm.step_tokens and llm.memory_tokens"
    )
