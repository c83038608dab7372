import pytest
from support.model_server import model_server

from hardwon.errors import Unavailable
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


def test_secrets_neither_leave_nor_come_back():
    token = "ghp_" + "a1B2" * 9
    with model_server(lambda _: f"\x1b[31mit is {token}") as server:
        completion = complete(server.llm(), [{"role": "user", "content": f"push with {token}"}], 20)
    assert server.prompts[0].startswith("push with") and token not in server.prompts[0]
    assert completion.text.startswith("it is") and token not in completion.text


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
