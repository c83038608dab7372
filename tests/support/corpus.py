"""A small labelled history, and the corpus made from it."""

from pathlib import Path

from support.model_server import chunk_of

from hardwon.models.chat import Llm
from hardwon.training.corpus import balanced, rows_of, write_rows
from hardwon.training.labelled import Labelled, Mark
from hardwon.types.gating import BUILT_IN

SMALL = Llm(step_tokens=64, memory_tokens=32)
FACT = "Port 80 needs root."


def labelled(text: str, quote: str = "", *, transcript: str = "t", project: str = "shop", question: str = ""):
    marks = (Mark("root-causes", text.index(quote), text.index(quote) + len(quote), question),) if quote else ()
    return Labelled(project, transcript, chunk_of(text, id=f"{transcript}:{text}"), marks)


def write_corpus(folder: Path) -> Path:
    """One step with evidence and one without, in each part."""
    folder.mkdir()
    for name in ("train", "test"):
        write_rows(balanced(rows_of([labelled(f"{FACT} Done.", FACT)], BUILT_IN, SMALL)), folder, name)
    return folder
