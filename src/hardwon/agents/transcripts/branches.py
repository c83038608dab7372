"""Noticing that the person went back to an earlier prompt, and so gave up all that followed it."""

import zlib

from hardwon.agents.transcripts.dialect import Rewound, State

REMEMBERED = 60
"""How many prompts back a rewind is noticed. Their lines are part of every saved position."""


def note_prompt(state: State, name: str = "") -> None:
    """`name` is what a rewind to this prompt will call it, such as its parent's id."""
    state["prompts"] = " ".join([*_prompts(state)[1 - REMEMBERED :], f"{_short(name)}{state['line']}"])


def back_to(state: State, name: str) -> list[Rewound]:
    if (short := _short(name)) not in state.get("prompts", ""):
        return []
    return _back(state, next(at for at, prompt in enumerate(_prompts(state)) if prompt.startswith(short)))


def back_by(state: State, count: int) -> list[Rewound]:
    known = len(_prompts(state))
    return _back(state, max(known - count, 0)) if known and count > 0 else []


def _back(state: State, at: int) -> list[Rewound]:
    prompts = _prompts(state)
    state["prompts"] = " ".join(prompts[:at])
    return [Rewound(int(prompts[at].partition(":")[2]))]


def _prompts(state: State) -> list[str]:
    return state.get("prompts", "").split()


def _short(name: str) -> str:
    return f"{zlib.crc32(name.encode(errors='replace')):08x}:"
