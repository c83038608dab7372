"""Embeddings from any OpenAI-compatible endpoint, of any width."""

from collections.abc import Sequence

import numpy as np

from hardwon.errors import Unavailable
from hardwon.models.endpoint import Endpoint, post
from hardwon.redact import redact

BATCH = 32
LONGEST_TEXT = 2000


class RemoteEmbedder:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.name = f"openai:{endpoint.model}"

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        batches = [self._embed_batch(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
        if len({batch.shape[1] for batch in batches}) > 1:
            raise Unavailable(f"{self._endpoint.shown_url} sent vectors of different widths")
        return np.concatenate(batches) if batches else np.empty((0, 0), np.float32)

    def _embed_batch(self, texts: Sequence[str]) -> np.ndarray:
        # Queries have not been redacted yet, and servers refuse an empty text.
        inputs = [redact(text)[:LONGEST_TEXT].strip() or "." for text in texts]
        body = {"model": self._endpoint.model, "input": inputs, "encoding_format": "float"}
        reply = post(self._endpoint, "/embeddings", body)
        try:
            by_index = {row["index"]: row["embedding"] for row in reply["data"]}
            vectors = np.array([by_index[index] for index in range(len(texts))], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        except (LookupError, TypeError, ValueError):
            raise Unavailable(f"{self._endpoint.shown_url} did not send one embedding for each text") from None
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise Unavailable(f"{self._endpoint.shown_url} sent an embedding that is zero or not a number")
        return vectors / lengths
