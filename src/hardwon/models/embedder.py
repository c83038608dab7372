"""What an embedder is, and which one the config asks for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from hardwon.config import Config
from hardwon.models.endpoint import Endpoint

if TYPE_CHECKING:
    import numpy as np


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Tells this model's vectors from any other's."""
        ...

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row of length 1 for each text. Raises `Unavailable`."""
        ...


class EmbedderSettings(Endpoint, frozen=True, forbid_unknown_fields=True):
    type: Literal["onnx", "openai", "none"] = "onnx"
    folder: str = ""
    """For `onnx`: a local copy of the model, in place of the Hugging Face cache."""
    query_prefix: str | None = None
    document_prefix: str | None = None
    """For `openai`: what the model wants before a text. By default they follow from its name."""


def embed_queries(embedder: Embedder, texts: Sequence[str]) -> np.ndarray:
    """For what is searched with. `embed` is for what is searched in, and only some models tell the two apart."""
    return getattr(embedder, "embed_queries", embedder.embed)(texts)


def configured_embedder(config: Config) -> Embedder | None:
    """Nothing is loaded until the first text is embedded."""
    settings = config.section("embedder", EmbedderSettings)
    if settings.type == "none":
        return None
    if settings.type == "openai" or settings.url:
        from hardwon.models.remote_embedder import RemoteEmbedder

        if not (settings.url and settings.model):
            raise config.error(["embedder"], 'an "openai" embedder needs a url and a model')
        return RemoteEmbedder(settings, settings.query_prefix, settings.document_prefix)
    from hardwon.models.minilm import MiniLM

    return MiniLM(settings.folder)
