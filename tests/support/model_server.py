"""A scripted chat server, for replies that a real model does not give on demand: faults, nonsense, exact quotes."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from hardwon.models.chat import Llm
from hardwon.types.gating import Chunk
from hardwon.types.turns import Turn

NO = "<check>no</check><next>continue</next>"

Answer = str | dict | tuple[int, str] | tuple[int, str, dict]
"""The model's words, a whole JSON body, or an HTTP status with a body and perhaps headers."""


def yes(quote: str, memory: str = "", after: str = "continue") -> str:
    return f"<check>yes</check><quote>{quote}</quote><update>{memory or quote}</update><next>{after}</next>"


def part(prompt: str, tag: str) -> str:
    found = re.search(f"<{tag}>(.*?)</{tag}>", prompt, re.S)
    return found[1] if found else ""


def chunk_of(text: str, id: str = "c1") -> Chunk:
    return Chunk(id, Turn(f"turn-{id}", "agent", text, "2026-03-02T09:00:00.000Z", 1), 0, len(text))


class ModelServer(ThreadingHTTPServer):
    """`answer` is given the last message of each request."""

    def __init__(self, answer: Callable[[str], Answer]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.requests: list[dict] = []
        self.paths: list[str] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def prompts(self) -> list[str]:
        return [request["messages"][-1]["content"] for request in self.requests]

    def llm(self, **settings) -> Llm:
        return Llm(**{"url": self.url, "model": "tiny", "retries": 0, **settings})


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.paths.append(self.path)
        answer = self.server.answer(self.server.prompts[-1])
        if isinstance(answer, str):
            usage = {"prompt_tokens": 90, "completion_tokens": 10}
            answer = {"choices": [{"message": {"content": answer}}], "usage": usage}
        status, body, *headers = answer if isinstance(answer, tuple) else (200, json.dumps(answer))
        self.send_response(status)
        for name, value in dict(*headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def model_server(answer: Callable[[str], Answer] = lambda _: NO) -> Iterator[ModelServer]:
    with ModelServer(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def configure(home: Path, server: ModelServer | None, **settings) -> None:
    """A config with this `llm` section, and with no embedder. JSON is YAML."""
    llm = {"url": server.url, "model": "tiny", "retries": 0} if server else {}
    home.mkdir(exist_ok=True)
    config = {"embedder": {"type": "none"}, "llm": llm | settings}
    (home / "config.yaml").write_text(json.dumps(config), encoding="utf-8")


def quoting(pattern: str, question: str = "decide") -> Callable[[str], str]:
    """A model that keeps each match in the log, for questions that hold the word `question`."""

    def answer(prompt: str) -> str:
        quotes = re.findall(pattern, part(prompt, "log")) if question in part(prompt, "question") else []
        memory = " ".join([part(prompt, "memory").replace("(empty)", "Noted:"), *quotes])
        return yes("</quote><quote>".join(quotes), memory) if quotes else NO

    return answer
