import os
import threading
import time
from email.utils import formatdate

import pytest
from support.model_server import model_server

from hardwon import retry
from hardwon.errors import Unavailable
from hardwon.models import endpoint
from hardwon.models.chat import complete

HELLO = [{"role": "user", "content": "hello"}]


def test_a_request_names_the_adapter_and_carries_the_extra_fields():
    with model_server(lambda _: "hi") as server:
        completion = complete(server.llm(model="my-adapter", request={"lora": [{"id": 0, "scale": 1}]}), HELLO, 20)
    assert (completion.text, completion.tokens) == ("hi", 100)
    assert server.requests == [
        {"model": "my-adapter", "messages": HELLO, "temperature": 0, "max_tokens": 20, "lora": [{"id": 0, "scale": 1}]}
    ]


def test_the_newer_name_of_the_limit_replaces_the_older():
    with model_server() as server:
        complete(server.llm(request={"max_completion_tokens": 900}), HELLO, 20)
    assert "max_tokens" not in server.requests[0]


def test_tokens_are_estimated_where_the_server_counts_none():
    with model_server(lambda _: {"choices": [{"message": {"content": "12345678"}}]}) as server:
        assert complete(server.llm(), HELLO, 20).tokens == 4


@pytest.mark.parametrize(
    "answer", [{}, {"choices": []}, {"choices": [{"message": {"content": 7}}]}, (200, "<html>"), (429, "slow down")]
)
def test_anything_but_a_completion_is_unavailable(answer):
    with model_server(lambda _: answer) as server, pytest.raises(Unavailable, match="did not answer"):
        complete(server.llm(), HELLO, 20)


def test_a_context_error_says_what_to_change():
    refusal = (400, "the request exceeds the available context size")
    with model_server(lambda _: refusal) as server, pytest.raises(Unavailable, match=r"lower llm\.step_tokens"):
        complete(server.llm(), HELLO, 20)


def counted(read, finish="stop"):
    return {"choices": [{"message": {"content": "no"}, "finish_reason": finish}], "usage": {"prompt_tokens": read}}


@pytest.mark.parametrize(("read", "cut"), [(2050, True), (4096, True), (3002, True), (4500, False), (6100, False)])
def test_a_prompt_that_was_cut_in_silence_is_noticed(read, cut):
    with model_server(lambda _: counted(read)) as server:
        completion = complete(server.llm(), [{"role": "user", "content": "the log " * 2500}], 20)
    assert completion.cut_at == (read if cut else 0)


@pytest.mark.parametrize(("finish", "finished"), [("stop", True), ("length", False), ("content_filter", False)])
def test_a_reply_that_was_broken_off_is_unfinished(finish, finished):
    with model_server(lambda _: counted(5, finish)) as server:
        assert complete(server.llm(), HELLO, 20).finished is finished


def test_a_reasoning_model_is_asked_its_way_after_one_refusal_of_each_field():
    def reasoning(_):
        if "max_tokens" in server.requests[-1]:
            return 400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        return (400, "Unsupported value: 'temperature'") if "temperature" in server.requests[-1] else "hi"

    with model_server(reasoning) as server:
        assert [complete(server.llm(model="thinker"), HELLO, 20).text for _ in range(2)] == ["hi", "hi"]
    assert server.requests[2:] == [{"model": "thinker", "messages": HELLO, "max_completion_tokens": 20}] * 2


def test_null_removes_a_field():
    with model_server() as server:
        complete(server.llm(request={"temperature": None, "max_tokens": None}), HELLO, 20)
    assert server.requests == [{"model": "tiny", "messages": HELLO}]


@pytest.mark.parametrize(
    ("status", "after", "least", "most"),
    [(429, None, 60, 70), (529, None, 60, 70), (429, "1.5", 6, 6), (429, "date", 72, 80), (503, "soon", 3, 4)],
)
def test_a_busy_server_is_given_time(monkeypatch, status, after, least, most):
    waits = []
    monkeypatch.setattr(retry.time, "sleep", waits.append)
    headers = {"Retry-After": formatdate(time.time() + 20, usegmt=True) if after == "date" else after} if after else {}
    with model_server(lambda _: "hi" if len(server.requests) == 5 else (status, "busy", headers)) as server:
        assert complete(server.llm(retries=4), HELLO, 20).text == "hi"
    assert least <= sum(waits) <= most


def test_a_request_that_timed_out_is_not_sent_again():
    given_up = threading.Event()
    with model_server(lambda _: str(given_up.wait(30))) as server:
        with pytest.raises(Unavailable, match=r"timed out after 0\.5 seconds"):
            complete(server.llm(retries=4, timeout=0.5), HELLO, 20)
        given_up.set()
    assert len(server.requests) == 1


def test_a_query_string_stays_at_the_end_of_the_url():
    with model_server() as server:
        complete(server.llm(url=f"{server.url}/?api-version=2"), HELLO, 20)
    assert server.paths == ["/v1/chat/completions?api-version=2"]


@pytest.fixture
def proxy(monkeypatch):
    """Sets the environment's proxy."""
    monkeypatch.setattr(endpoint, "_client", endpoint._client.__wrapped__)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda url: monkeypatch.setenv("ALL_PROXY", url)


def test_a_local_model_is_not_reached_through_a_proxy(proxy):
    with model_server(lambda _: "proxy") as other, model_server(lambda _: "model") as server:
        proxy(f"http://127.0.0.1:{other.server_port}")
        assert complete(server.llm(), HELLO, 20).text == "model"


def test_a_socks_proxy_is_supported_and_an_unknown_kind_is_named(proxy):
    with model_server() as server:
        proxy(f"socks5://127.0.0.1:{server.server_port}")
        endpoint._client(proxied=True).close()
        proxy(f"gopher://127.0.0.1:{server.server_port}")
        with pytest.raises(Unavailable, match="ALL_PROXY"):
            endpoint._client(proxied=True)
