"""One round of measuring `mem curate`: apply the replies that have come, learn the next instalment, print the prompts.

    python benchmarks/curating.py HISTORY FOLDER ROUND/ROUNDS PROJECT...

A model that sees only FOLDER/PROJECT-ROUND.prompt writes PROJECT-ROUND.reply beside it. A round after the last only
applies. The store is $MEM_HOME, and each HISTORY/PROJECT/transcripts is learnt in ROUNDS parts, the oldest first.
"""

import sys
from pathlib import Path

from hardwon import HardwonError, Memory
from hardwon.agents.transcripts.reader import open_transcript
from hardwon.text.plain import count_tokens


def instalment(folder: Path, number: int, of: int) -> list[Path]:
    def start(file: Path) -> str:
        return next((turn.time for turn in open_transcript(file).turns() if turn.time), "")

    files = sorted(folder.rglob("*.jsonl"), key=start)
    return files[len(files) * (number - 1) // of : len(files) * number // of]


def main(history: Path, folder: Path, number: int, of: int, projects: list[str]) -> None:
    with Memory() as memory:
        for project in projects:
            if (reply := folder / f"{project}-{number - 1}.reply").exists():
                text = reply.read_text(encoding="utf-8")
                try:
                    done = memory.curate_apply(text, project)
                    counts = {name: len(getattr(done, name)) for name in ("added", "removed", "narrow", "refused")}
                    print(f"{project}: reply {count_tokens(text):,} tokens, {counts}", *done.refused, sep="\n    ")
                except HardwonError as error:
                    print(f"{project}: {error}")
            if files := instalment(history / project / "transcripts", number, of):
                memory.ingest(*files, project=project, embed=False)
                prompt = memory.curate_prompt(project)
                (folder / f"{project}-{number}.prompt").write_text(prompt, encoding="utf-8")
                size = sum(count_tokens(file.read_text(encoding="utf-8")) for file in files)
                print(f"{project}: prompt {count_tokens(prompt):,} tokens, transcripts {size:,}")


if __name__ == "__main__":
    number, of = map(int, sys.argv[3].split("/"))
    main(Path(sys.argv[1]), Path(sys.argv[2]), number, of, sys.argv[4:])
