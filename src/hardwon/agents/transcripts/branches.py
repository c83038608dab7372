"""Noticing that the person went back to an earlier prompt, and so gave up all that followed it."""

import zlib

from hardwon.agents.transcripts.dialect import Rewound, State

REMEMBERED = 60
"""How many prompts back a rewind is noticed. Their lines are part of every saved position."""


def note_prompt(state: State, name: str = "", own_id: str = "") -> None:
    """`name` is what a rewind to this prompt will call it, such as its parent's id."""
    noted = f"{_short(name)}{_short(own_id)}{state['line']}"
    state["prompts"] = " ".join([*_prompts(state)[1 - REMEMBERED :], noted])


def is_noted(state: State, name: str, own_id: str) -> bool:
    return _short(name) + _short(own_id) in state.get("prompts", "")


def back_to(state: State, name: str) -> list[Rewound]:
    at = f" {state.get('prompts', '')}".find(f" {_short(name)}")
    return _back(state, state["prompts"].count(" ", 0, at)) if at >= 0 else []


def back_by(state: State, count: int) -> list[Rewound]:
    known = len(_prompts(state))
    return _back(state, max(known - count, 0)) if known and count > 0 else []


def _back(state: State, at: int) -> list[Rewound]:
    prompts = _prompts(state)
    state["prompts"] = " ".join(prompts[:at])
    return [Rewound(int(prompts[at].rpartition(":")[2]))]


def _prompts(state: State) -> list[str]:
    return state.get("prompts", "").split()


def _short(name: str) -> str:
    return f"{zlib.crc32(name.encode(errors='replace')):08x}:"
