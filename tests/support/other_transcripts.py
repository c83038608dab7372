"""Builders, as in `transcripts`, for the agents that only their own readers' tests need."""

import json
import sqlite3
from contextlib import closing

from support.transcripts import START, Builder


class Gemini(Builder):
    def __init__(self, name="talk", start=START, cwd="/home/dev/shop", digest="0a1b", **header):
        super().__init__(name, start, cwd)
        self.raw({"sessionId": self.id, "projectHash": digest, **header})

    def message(self, kind, content, **fields):
        return self.raw({"id": self.fresh_id(), "timestamp": self.stamp, "type": kind, "content": content, **fields})

    def user(self, text):
        return self.message("user", [{"text": text}])

    def agent(self, text):
        return self.message("gemini", text)

    def tool(self, tool, arguments, output="", status="success"):
        """The last message is written again when the call is made, and again when it ends."""
        message = (self if self.records[-1].get("type") == "gemini" else self.agent("")).records[-1]
        call, earlier = {"id": self.fresh_id(), "name": tool, "args": arguments}, message.get("toolCalls", [])
        result = [{"functionResponse": {"response": {"output" if status == "success" else "error": output}}}]
        self.raw(message | {"toolCalls": [*earlier, call | {"status": "scheduled"}]})
        return self.raw(message | {"toolCalls": [*earlier, call | {"status": status, "result": result}]})

    def shell(self, command, output="", exit_code=0):
        text = f"Output: {output or '(empty)'}\n" + f"Exit Code: {exit_code}\n" * bool(exit_code)
        text = f"<untrusted_context>\n{text}Process Group PGID: 7\n</untrusted_context>"
        return self.tool("run_shell_command", {"command": command}, text)

    def edit(self, path, old, new):
        return self.tool("replace", {"file_path": path, "old_string": old, "new_string": new})


class Copilot(Builder):
    def __init__(self, name="talk", start=START, cwd="/home/dev/shop"):
        super().__init__(name, start, cwd)
        self.event("session.start", sessionId=self.id, context={"cwd": self.cwd})

    def event(self, kind, **data):
        return self.raw({"type": kind, "id": self.fresh_id(), "timestamp": self.stamp, "data": data})

    def user(self, text, **fields):
        return self.event("user.message", content=text, transformedContent=f"<now/>{text}", **fields)

    def agent(self, text):
        return self.event("assistant.message", content=text)

    def tool(self, tool, arguments, output="", **ending):
        call_id = self.fresh_id("call_")
        self.event("tool.execution_start", toolCallId=call_id, toolName=tool, arguments=arguments)
        ending = ending or {"success": True, "result": {"content": output}}
        return self.event("tool.execution_complete", toolCallId=call_id, **ending)

    def shell(self, command, output="", exit_code=0):
        return self.tool("bash", {"command": command}, f"{output}\n<shellId: 3 completed with exit code {exit_code}>")

    def edit(self, path, old, new):
        return self.tool("edit", {"path": path, "old_str": old, "new_str": new})


class OpenCode(Builder):
    """`records` are messages with their parts, as `opencode export` has them."""

    SCHEMA = """PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, directory, parent_id, permission);
        CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
        CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, data);"""

    def __init__(self, name="talk", start=START, cwd="/home/dev/shop", **session):
        super().__init__(name, start, cwd)
        self.session = {"id": f"ses_{name}", "directory": self.cwd, **session}

    def message(self, role, *parts, done=True, **info):
        moment = int(self.now.timestamp() * 1000)
        time = {"created": moment} | ({"completed": moment + 1} if done and role != "user" else {})
        numbered = [part | {"id": f"{self.fresh_id('prt_')}{number}"} for number, part in enumerate(parts)]
        return self.raw({"info": {"id": self.fresh_id("msg_"), "role": role, "time": time, **info}, "parts": numbered})

    def user(self, text):
        return self.message("user", {"type": "text", "text": text}, summary={"diffs": []})

    def agent(self, text, **info):
        return self.message("assistant", {"type": "text", "text": text}, **info)

    def tool(self, tool, arguments, **state):
        state = {"status": "completed", "input": arguments, **state}
        return self.message("assistant", {"type": "tool", "tool": tool, "state": state})

    def shell(self, command, output="", exit_code=0):
        return self.tool("bash", {"command": command}, output=output or "(no output)", metadata={"exit": exit_code})

    def edit(self, path, old, new):
        return self.tool("edit", {"filePath": path, "oldString": old, "newString": new})

    def export(self, folder):
        path = folder / "export.json"
        path.write_text(json.dumps({"info": self.session, "messages": self.records}, indent=2), encoding="utf-8")
        return path

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        session, put = self.session, "INSERT OR REPLACE INTO"
        with closing(sqlite3.connect(folder / "opencode.db")) as db, db:
            db.executescript(self.SCHEMA)
            row = session["id"], session["directory"], session.get("parentID"), json.dumps(session.get("permission"))
            db.execute(f"{put} session VALUES (?, ?, ?, ?)", row)
            for info, parts in ((record["info"], record["parts"]) for record in self.records):
                times = min(info["time"].values()), max(info["time"].values())
                db.execute(
                    f"{put} message VALUES (?, ?, ?, ?, ?)", (info["id"], session["id"], *times, json.dumps(info))
                )
                db.executemany(f"{put} part VALUES (?, ?, ?)", [(p["id"], info["id"], json.dumps(p)) for p in parts])
        return folder / "opencode.db" / session["id"]
