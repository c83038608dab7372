"""A stand-in for an OpenAI-compatible embedding service. Texts that share words get close vectors."""

import json
import re
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


class EmbeddingServer(ThreadingHTTPServer):
    """`faults` are the (status, body) of the next replies. `lean` brings all vectors close, as many models do."""

    def __init__(self, width=768, lean=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.width, self.lean, self.most_words = width, lean, 10_000
        self.requests, self.keys, self.faults = [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def vector(self, text):
        vector = np.zeros(self.width)
        for word in re.findall(r"\w{4,}", text.lower()) or [""]:
            vector[1 + zlib.crc32(word.encode()) % (self.width - 1)] += 1
        vector[0] = self.lean * np.linalg.norm(vector)
        return vector.tolist()

    def configure(self, home, model="wide"):
        home.mkdir(exist_ok=True)
        settings = {"type": "openai", "url": self.url, "model": model, "retries": 0}
        (home / "config.yaml").write_text(json.dumps({"embedder": settings}), encoding="utf-8")


class _Handler(BaseHTTPRequestHandler):
    server: EmbeddingServer

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        rows = [{"index": n, "embedding": self.server.vector(text)} for n, text in enumerate(request["input"])]
        del rows[0]["index"]  # as Gemini does
        rows = [rows[0], *rows[:0:-1]]
        if any(len(text.split()) > self.server.most_words for text in request["input"]):
            message = "input (700 tokens) is too large to process. increase the physical batch size"  # llama-server's
            self.server.faults.append((500, {"error": {"code": 500, "message": message}}))
        status, body = self.server.faults.pop(0) if self.server.faults else (200, {"data": rows})
        self.send_response(status if self.path == "/v1/embeddings" else 404)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def embedding_server(**options):
    with EmbeddingServer(**options) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
