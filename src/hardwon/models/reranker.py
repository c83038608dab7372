"""The cross-encoder behind `--rerank`. It reads the query and a passage together, and so needs torch."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

from hardwon.errors import MissingExtra, Unavailable

REPOSITORY = "cross-encoder/ms-marco-MiniLM-L6-v2"
LONGEST_INPUT = 512
TEMPERATURE = 4.0
"""The model's raw scores run from about -11 to 11. Unscaled, most of them would round to 0 or 1."""


def require_reranker() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise MissingExtra("Reranking", "rerank")


def rerank(query: str, passages: Sequence[str]) -> list[float]:
    """How well each passage answers the query, from 0 to 1."""
    tokenizer, model = _load()
    import torch  # pyright: ignore[reportMissingImports]

    def score(passage: str) -> float:  # one at a time: padding a batch costs more than batching saves
        pair = tokenizer([query], [passage], truncation=True, max_length=LONGEST_INPUT, return_tensors="pt")
        return float(torch.sigmoid(model(**pair).logits[0, 0] / TEMPERATURE))

    with torch.inference_mode():
        return [score(passage) for passage in passages]


@cache
def _load() -> tuple[Any, Any]:
    require_reranker()
    import transformers  # pyright: ignore[reportMissingImports]

    cause = ""
    for local in (True, False):  # a model that is in the cache is used without asking the network
        try:
            options = {"local_files_only": local}
            tokenizer = transformers.AutoTokenizer.from_pretrained(REPOSITORY, **options)
            model = transformers.AutoModelForSequenceClassification.from_pretrained(REPOSITORY, **options)
            return tokenizer, model.eval()
        except Exception as error:  # the hub's client passes on errors of several libraries
            cause = type(error).__name__
    raise Unavailable(f"{REPOSITORY} (90 MB) could not be downloaded ({cause}). Try again online, or without --rerank.")
