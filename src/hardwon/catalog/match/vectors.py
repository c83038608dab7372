"""The vectors of a catalog's texts, kept in a file between runs."""

import hashlib
import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from hardwon.home import write_atomically
from hardwon.models.embedder import Embedder, embed_queries


def embed(texts: Sequence[str], embedder: Embedder | None) -> np.ndarray:
    """For requests. Without a model nothing is like anything, and words alone decide."""
    return embed_queries(embedder, texts) if embedder else np.zeros((len(texts), 1), np.float32)


def catalog_vectors(texts: Sequence[str], embedder: Embedder | None, file: Path | None) -> np.ndarray:
    """A row for each text. Only new texts are embedded, and the file then holds these and no others."""
    if embedder is None:
        return embed(texts, None)
    keys = [hashlib.sha256(f"{embedder.name}\n{text}".encode(errors="replace")).hexdigest()[:32] for text in texts]
    kept = _read(file) if file else {}
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in kept}
    known = kept | dict(zip(missing, embedder.embed(list(missing.values())), strict=True)) if missing else kept
    vectors = np.array([known[key] for key in keys], np.float32)
    if file and kept.keys() != set(keys):
        content = io.BytesIO()
        np.savez(content, keys=np.array(keys, "S"), vectors=vectors)
        with suppress(OSError):  # a read-only home is slower, not broken
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, content.getvalue())
    return vectors


def _read(file: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(io.BytesIO(file.read_bytes())) as stored:
            return dict(zip((key.decode() for key in stored["keys"]), stored["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return {}
