"""Embeddings from any OpenAI-compatible endpoint, of any width."""

import re
from collections.abc import Sequence

import numpy as np

from hardwon.errors import Unavailable
from hardwon.models.endpoint import Endpoint, TooLong, post
from hardwon.redact import redact

BATCH = 32
LONGEST_TEXT, SHORTEST_CUT = 2000, 32
PREFIXES = {
    r"nomic-embed-text|modernbert-embed": ("search_query: ", "search_document: "),
    r"\be5-(small|base|large)(?!-instruct)": ("query: ", "passage: "),
    r"embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    r"mxbai-embed-large|bge-(small|base|large)-en": ("Represent this sentence for searching relevant passages: ", ""),
}
"""By a model's name, what it was trained to find before a query and before a document. No server adds them."""


class RemoteEmbedder:
    def __init__(self, endpoint: Endpoint, query_prefix: str | None = None, document_prefix: str | None = None) -> None:
        usual = next((pair for name, pair in PREFIXES.items() if re.search(name, endpoint.model, re.I)), ("", ""))
        self._endpoint = endpoint
        self._query_prefix = usual[0] if query_prefix is None else query_prefix
        self._document_prefix = usual[1] if document_prefix is None else document_prefix
        self.name = f"openai:{endpoint.model} {self._document_prefix}".rstrip()

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed(self._document_prefix, texts)

    def embed_queries(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed(self._query_prefix, texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> np.ndarray:
        # Queries have not been redacted yet, and servers refuse an empty text.
        inputs = [prefix + (redact(text)[:LONGEST_TEXT].strip() or ".") for text in texts]
        batches = [found for at in range(0, len(inputs), BATCH) for found in self._fitted(inputs[at : at + BATCH])]
        if len({batch.shape[1] for batch in batches}) > 1:
            raise Unavailable(f"{self._endpoint.shown_url} sent vectors of different widths")
        return np.concatenate(batches) if batches else np.empty((0, 0), np.float32)

    def _fitted(self, inputs: Sequence[str]) -> list[np.ndarray]:
        """A server does not say which text is over its limit. Halving finds it, and that one alone is cut."""
        try:
            return [self._ask(inputs)]
        except TooLong:
            if half := len(inputs) // 2:
                return self._fitted(inputs[:half]) + self._fitted(inputs[half:])
            if len(inputs[0]) <= SHORTEST_CUT:
                raise
            return self._fitted([inputs[0][: len(inputs[0]) * 3 // 4]])

    def _ask(self, inputs: Sequence[str]) -> np.ndarray:
        body = {"model": self._endpoint.model, "input": inputs, "encoding_format": "float"}
        reply = post(self._endpoint, "/embeddings", body)
        try:
            # Gemini leaves out an index of 0, and some servers leave out all.
            by_index = {row.get("index", place): row["embedding"] for place, row in enumerate(reply["data"])}
            vectors = np.array([by_index[index] for index in range(len(inputs))], np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unavailable(f"{self._endpoint.shown_url} did not send one embedding for each text") from None
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise Unavailable(f"{self._endpoint.shown_url} sent an embedding that is zero or not a number")
        return vectors / lengths
