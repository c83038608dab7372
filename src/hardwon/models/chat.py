"""Chat completions from an OpenAI-compatible server. Whatever goes out or comes back is redacted here."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict

import msgspec
from msgspec import Meta, Struct

from hardwon.errors import Unavailable
from hardwon.models.endpoint import Endpoint, post
from hardwon.redact import redact
from hardwon.text.plain import count_tokens, printable

USUAL_CONTEXTS = (2048, 4096, 8192)
"""Sizes to which servers cut a prompt in silence. Ollama's default is 4,096."""


class Llm(Endpoint, frozen=True, forbid_unknown_fields=True):
    """The `llm` section of the config."""

    timeout: float = 300.0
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
    """More fields for each request, such as llama.cpp's `lora` or Ollama's `reasoning_effort`."""

    @property
    def configured(self) -> bool:
        return bool(self.url and self.model)


class Message(TypedDict):
    role: str
    content: str


class Completion(Struct, frozen=True):
    """A reply and its cost, as the server counts it or else as estimated."""

    text: str
    tokens: int
    cut_at: int = 0
    """The size to which the server seems to have cut the prompt, if it did."""


class _Content(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Content


class _Usage(Struct):
    prompt_tokens: Annotated[int, Meta(ge=0, le=10**9)] | None = None
    completion_tokens: Annotated[int, Meta(ge=0, le=10**9)] | None = None


class _Reply(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


def complete(llm: Llm, messages: Sequence[Message], max_tokens: int) -> Completion:
    """Ask for the likeliest reply. Raises `Unavailable` unless the server answers with a chat completion."""
    # Some hosted models know only the newer name of the limit, and Ollama only the older one.
    limit = {} if "max_completion_tokens" in llm.request else {"max_tokens": max_tokens}
    redacted = [{"role": message["role"], "content": redact(message["content"])} for message in messages]
    body = {"temperature": 0, **limit, **llm.request, "model": llm.model, "messages": redacted}
    estimate = prompt_tokens(messages)
    try:
        reply = msgspec.convert(post(llm, "/chat/completions", body), _Reply)
    except msgspec.ValidationError as error:
        raise Unavailable(f"{llm.shown_url} did not answer with a chat completion ({error}); check llm.url") from None
    except Unavailable as error:
        if "status 4" in str(error) and "context" in str(error).partition("status 4")[2].lower():
            raise Unavailable(f"{error}. {context_advice(estimate + max_tokens)}") from None
        raise
    text = redact(printable(reply.choices[0].message.content or ""))
    usage = reply.usage or _Usage()
    read = usage.prompt_tokens or estimate
    cut_at = next((size for size in USUAL_CONTEXTS if size - 8 <= read <= size and read < estimate * 0.95), 0)
    return Completion(text, read + (usage.completion_tokens or count_tokens(text)), cut_at)


def prompt_tokens(messages: Sequence[Message]) -> int:
    return sum(count_tokens(message["content"]) for message in messages)


def context_advice(needed: int) -> str:
    return (
        f"The server's context is too small for a step of about {needed:,} tokens. Raise it (OLLAMA_CONTEXT_LENGTH, "
        "llama-server -c, vllm --max-model-len) or lower llm.step_tokens and llm.memory_tokens"
    )
