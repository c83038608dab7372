"""Builders that write each agent's transcript turn by turn.

    ClaudeCode("fix").user("Run it.").shell("make", "no rule", 2).edit("Makefile", "al:", "all:").write(folder)

Ids derive from the name, so the same name gives the same transcript. Records are five seconds apart. A builder can be
added to and written again, which is how a transcript grows.
"""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from hardwon.agents.transcripts.reader import open_transcript
from hardwon.types.turns import Turn

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


class Builder:
    def __init__(self, name: str = "talk", start: datetime = START, cwd: str = "/home/dev/shop") -> None:
        self.name, self.start, self.cwd = name, start, str(cwd)
        self.id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{type(self).__name__}/{name}"))
        self.records: list[dict] = []

    @property
    def now(self) -> datetime:
        return self.start + timedelta(seconds=5 * len(self.records))

    @property
    def stamp(self) -> str:
        return self.now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def fresh_id(self, prefix: str = "") -> str:
        return prefix + str(uuid.uuid5(uuid.UUID(self.id), f"{prefix}{len(self.records)}"))

    def raw(self, record: dict) -> Self:
        self.records.append(record)
        return self

    def content(self) -> bytes:
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in self.records).encode("utf-8")

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.id}.jsonl"
        path.write_bytes(self.content())
        return path


class ClaudeCode(Builder):
    def __init__(self, name="talk", start=START, cwd="/home/dev/shop", branch="main", subagent=False) -> None:
        super().__init__(name, start, cwd)
        self.branch, self.subagent = branch, subagent

    def record(self, kind: str, **fields) -> Self:
        envelope = {"type": kind, "uuid": self.fresh_id(), "sessionId": self.id, "timestamp": self.stamp}
        setting = {"cwd": self.cwd, "gitBranch": self.branch, "isSidechain": self.subagent}
        return self.raw(envelope | setting | fields)

    def message(self, role: str, content, **fields) -> Self:
        return self.record(role, message={"role": role, "content": content}, **fields)

    def user(self, text: str, **fields) -> Self:
        return self.message("user", text, **fields)

    def agent(self, text: str) -> Self:
        return self.message("assistant", [{"type": "text", "text": text}])

    def summary(self, text: str) -> Self:
        return self.user(text, isCompactSummary=True)

    def hook(self, text: str) -> Self:
        """Context added by a hook. Pass `mark(...)` for hardwon's own."""
        return self.record("attachment", attachment={"type": "hook_additional_context", "content": [text]})

    def call(self, call_id: str, tool: str, arguments: dict) -> Self:
        return self.message("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}])

    def result(self, call_id: str, output: str, error: bool = False) -> Self:
        block = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": error}
        return self.message("user", [block])

    def tool(self, tool: str, arguments: dict, output: str = "", error: bool = False) -> Self:
        call_id = self.fresh_id("toolu_")
        return self.call(call_id, tool, arguments).result(call_id, output, error)

    def shell(self, command: str, output: str = "", exit_code: int = 0) -> Self:
        status = f"Exit code {exit_code}\n" if exit_code else ""
        return self.tool("Bash", {"command": command}, status + output, bool(exit_code))

    def edit(self, path: str, old: str, new: str) -> Self:
        return self.tool("Edit", {"file_path": path, "old_string": old, "new_string": new}, f"{path} was updated.")

    def read(self, path: str, content: str) -> Self:
        return self.tool("Read", {"file_path": path}, content)


class Codex(Builder):
    def __init__(self, name="talk", start=START, cwd="/home/dev/shop", remote="", branch="main", subagent=False):
        super().__init__(name, start, cwd)
        git = {"branch": branch, "commit_hash": "0a1b2c3d" * 5} | ({"repository_url": remote} if remote else {})
        source = {"subagent": "review"} if subagent else "cli"
        self.record("session_meta", id=self.id, cwd=self.cwd, source=source, git=git)

    def record(self, kind: str, /, **payload) -> Self:
        return self.raw({"timestamp": self.stamp, "type": kind, "payload": payload})

    def message(self, role: str, text: str, **fields) -> Self:
        block = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        return self.record("response_item", type="message", role=role, content=[block], **fields)

    def user(self, text: str, turn_id: str = "") -> Self:
        self.record("turn_context", turn_id=turn_id or self.fresh_id(), cwd=self.cwd)
        return self.message("user", text).record("event_msg", type="user_message", message=text)

    def agent(self, text: str, **fields) -> Self:
        return self.record("event_msg", type="agent_message", message=text).message("assistant", text, **fields)

    def summary(self, text: str) -> Self:
        return self.record("compacted", message=text)

    def hook(self, text: str) -> Self:
        return self.message("developer", text)

    def call(self, call_id: str, tool: str, arguments: dict | str) -> Self:
        if isinstance(arguments, str):
            return self.record("response_item", type="custom_tool_call", name=tool, call_id=call_id, input=arguments)
        given = json.dumps(arguments)
        return self.record("response_item", type="function_call", name=tool, call_id=call_id, arguments=given)

    def result(self, call_id: str, output: str) -> Self:
        return self.record("response_item", type="function_call_output", call_id=call_id, output=output)

    def tool(self, tool: str, arguments: dict | str, output: str = "") -> Self:
        call_id = self.fresh_id("call_")
        return self.call(call_id, tool, arguments).result(call_id, output)

    def shell(self, command: str, output: str = "", exit_code: int = 0) -> Self:
        header = f"Chunk ID: 1f\nWall time: 0.1 seconds\nProcess exited with code {exit_code}\nOutput:\n"
        return self.tool("exec_command", {"cmd": command}, header + output)

    def edit(self, path: str, old: str, new: str) -> Self:
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
        patch = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"])
        return self.tool("apply_patch", patch, json.dumps({"output": "Success.", "metadata": {"exit_code": 0}}))

    def read(self, path: str, content: str) -> Self:
        return self.tool("read_file", {"file_path": path}, content)


class Pi(Builder):
    def __init__(self, name="talk", start=START, cwd="/home/dev/shop") -> None:
        super().__init__(name, start, cwd)
        self.raw({"type": "session", "version": 3, "id": self.id, "timestamp": self.stamp, "cwd": self.cwd})

    def record(self, kind: str, **fields) -> Self:
        return self.raw({"type": kind, "id": self.fresh_id()[:8], "timestamp": self.stamp} | fields)

    def message(self, role: str, **fields) -> Self:
        # pi's messages are known by their millisecond, which two real conversations do not share.
        moment = int(self.now.timestamp() * 1000) + int(self.id[:4], 16)
        return self.record("message", message={"role": role, "timestamp": moment} | fields)

    def user(self, text: str) -> Self:
        return self.message("user", content=[{"type": "text", "text": text}])

    def agent(self, text: str) -> Self:
        return self.message("assistant", content=[{"type": "text", "text": text}], stopReason="stop")

    def summary(self, text: str) -> Self:
        return self.record("compaction", summary=text)

    def hook(self, text: str) -> Self:
        return self.record("custom_message", customType="hardwon", content=text, display=False)

    def call(self, call_id: str, tool: str, arguments: dict) -> Self:
        block = {"type": "toolCall", "id": call_id, "name": tool, "arguments": arguments}
        return self.message("assistant", content=[block], stopReason="toolUse")

    def result(self, call_id: str, output: str, error: bool = False) -> Self:
        return self.message("toolResult", toolCallId=call_id, content=[{"type": "text", "text": output}], isError=error)

    def tool(self, tool: str, arguments: dict, output: str = "", error: bool = False) -> Self:
        call_id = self.fresh_id("call_")
        return self.call(call_id, tool, arguments).result(call_id, output, error)

    def shell(self, command: str, output: str = "", exit_code: int = 0) -> Self:
        status = f"\n\nCommand exited with code {exit_code}" if exit_code else ""
        return self.tool("bash", {"command": command}, output + status, bool(exit_code))

    def edit(self, path: str, old: str, new: str) -> Self:
        return self.tool("edit", {"path": path, "oldText": old, "newText": new}, f"Replaced text in {path}.")

    def read(self, path: str, content: str) -> Self:
        return self.tool("read", {"path": path}, content)


class Chat(Builder):
    def user(self, text: str) -> Self:
        return self.raw({"role": "user", "content": text, "timestamp": self.stamp})

    def agent(self, text: str) -> Self:
        return self.raw({"role": "assistant", "content": text, "timestamp": self.stamp})


AGENTS = (ClaudeCode, Codex, Pi)


def read_turns(path: Path) -> list[Turn]:
    return list(open_transcript(path).turns())


def said(path: Path) -> list[tuple[str, str]]:
    """Role and text of every turn that is no tool call."""
    return [(turn.role, turn.text) for turn in read_turns(path) if not turn.call]


def ran(path: Path) -> list[tuple[str, str, int | None, str]]:
    """Input, outcome, exit code and output of every tool call."""
    return [(t.call.text, t.call.outcome, t.call.exit_code, t.text) for t in read_turns(path) if t.call]
