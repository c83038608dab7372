"""The default embedder: all-MiniLM-L6-v2 as int8 ONNX."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.errors import Unavailable

if TYPE_CHECKING:
    import numpy as np

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
"""Stored vectors and fitted weights hold for these very files."""
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
LONGEST_INPUT = 256  # tokens, as the model was trained
HOW_TO_GET = (
    f"Run `mem embed` while online to download {REPOSITORY} (23 MB), "
    "or set `embedder: {folder: PATH}` in config.yaml to a copy of it."
)


class MiniLM:
    """Loads on first use. `folder` holds this or another mean-pooled ONNX model, with its `tokenizer.json`."""

    def __init__(self, folder: str = "") -> None:
        self._folder = Path(os.path.expanduser(folder)) if folder else None
        self._name = "" if folder else REPOSITORY
        self._loading = threading.Lock()
        self._loaded: tuple[Any, Any, bool] | None = None

    @property
    def name(self) -> str:
        if not self._name:
            with self._files()[0].open("rb") as weights:
                self._name = "onnx:" + hashlib.file_digest(weights, "sha256").hexdigest()[:16]
        return self._name

    @property
    def at_hand(self) -> bool:
        """Whether it can be used without a download."""
        return self._folder is not None or _cached_snapshot() is not None

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        import numpy as np

        self.load()
        if len(texts) < 2:
            return np.array([self._embed_one(text) for text in texts] or np.empty((0, 0)), np.float32)
        from concurrent.futures import ThreadPoolExecutor

        # An int8 vector depends on the rest of its batch, and batches are no faster: one text a call, in threads.
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
        try:
            return np.array(list(pool.map(self._embed_one, texts)), np.float32)
        finally:
            pool.shutdown(cancel_futures=True)

    def load(self) -> tuple[Any, Any, bool]:
        with self._loading:
            if self._loaded is None:
                self._loaded = _open(*self._files())
            return self._loaded

    def _embed_one(self, text: str) -> np.ndarray:
        import numpy as np

        session, tokenizer, has_token_types = self.load()
        ids = np.array([tokenizer.encode(text[: LONGEST_INPUT * 10].encode(errors="replace").decode()).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        if has_token_types:
            inputs["token_type_ids"] = np.zeros_like(ids)
        vector = session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    def _files(self) -> tuple[Path, Path]:
        folder = self._folder or _cached_snapshot() or _download()
        names = (WEIGHTS, "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
        weights = next((folder / name for name in names if (folder / name).is_file()), None)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise Unavailable(f"The embedder folder {folder} must hold {TOKENIZER} and {WEIGHTS} or model.onnx.")
        return weights, folder / TOKENIZER


def _open(weights: Path, vocabulary: Path) -> tuple[Any, Any, bool]:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(vocabulary))
    except Exception as error:  # both libraries raise bare exceptions
        raise Unavailable(
            f"The model in {vocabulary.parent} does not load ({error}). Delete it. {HOW_TO_GET}"
        ) from None
    tokenizer.no_padding()  # the file itself pads and cuts at 128
    tokenizer.enable_truncation(LONGEST_INPUT)
    return session, tokenizer, any(given.name == "token_type_ids" for given in session.get_inputs())


def _cached_snapshot() -> Path | None:
    """Look in the Hugging Face cache without its client, whose import takes longer than a whole query."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    named = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    hub = os.path.expandvars(os.path.expanduser(named or Path(os.environ.get("HF_HOME") or cache, "hub")))
    snapshot = Path(hub, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)
    return snapshot if (snapshot / WEIGHTS).is_file() and (snapshot / TOKENIZER).is_file() else None


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        tokenizer = Path(hf_hub_download(REPOSITORY, TOKENIZER, revision=REVISION))
        hf_hub_download(REPOSITORY, WEIGHTS, revision=REVISION)
    except Exception as error:  # the client passes on errors of several libraries
        raise Unavailable(
            f"The embedding model could not be downloaded ({type(error).__name__}). {HOW_TO_GET}"
        ) from None
    return tokenizer.parent
