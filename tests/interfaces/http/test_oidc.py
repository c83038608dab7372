"""JWTs from a real provider."""

import base64
import json
import time
from datetime import timedelta

import jwt
import oidc_provider_mock
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from support.team import CLIENT, Issuer, Served, bearer, configure, learn, new_store
from werkzeug import Response

from hardwon.interfaces.http import oidc

pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config")  # the provider's own

GROUPS = {"devs": {"write": ["shop"]}, "auditors": {"read": ["*"]}}


@pytest.fixture
def issuer():
    yield (running := Issuer())
    running.close()


@pytest.fixture
def server(home, issuer):
    store = new_store(home, oidc={"issuer": issuer.url, "client_id": CLIENT}, groups=GROUPS)
    learn(store), learn(store, "payroll")
    with Served(store) as served:
        yield served


def ask(server, token):
    return server.get("/memory/projects", headers=bearer(token))


def test_groups_give_rights_and_the_users_name_signs_what_they_write(server, issuer):
    def rights(*groups):
        return {p["name"]: p["right"] for p in ask(server, issuer.sign_in("dana", *groups)).json()["projects"]}

    assert rights("devs") == {"shop": "write"}
    assert rights("devs", "auditors") == {"shop": "write", "payroll": "read"}
    assert rights("cooks") == {}
    dana, note = bearer(issuer.sign_in("dana", "devs", "auditors")), {"text": "Prices are stored in cents."}
    assert server.post("/memory/notes", json=note | {"project": "shop"}, headers=dana).json()["author"] == "dana"
    assert server.post("/memory/notes", json=note | {"project": "payroll"}, headers=dana).status_code == 403


def test_a_token_that_is_not_for_this_server_or_not_from_its_provider_is_refused(server, issuer):
    good = issuer.sign_in("dana", "devs")
    claims, (head, _, signature) = jwt.decode(good, options={"verify_signature": False}), good.split(".")
    raised = base64.urlsafe_b64encode(json.dumps(claims | {"groups": ["auditors"]}).encode()).decode().rstrip("=")
    for token, cause in [
        (issuer.sign_in("dana", "devs", client="wiki"), "another audience"),
        (issuer.sign_in("dana", "devs", host=issuer.url[7:].replace("127.0.0.1", "localhost")), "another issuer"),
        (issuer.sign_in("dana", "devs", scope="openid"), "preferred_username"),
        (issuer.sign_in("da  na", "devs"), "one plain line"),
        (f"{head}.{raised}.{signature}", "None of the provider's keys"),
        (jwt.encode(claims, None, "none"), "public key"),
        (jwt.encode(claims, "shared" * 8, "HS256"), "public key"),
        (jwt.encode(claims, ec.generate_private_key(ec.SECP256R1()), "ES256"), "None of the provider's keys"),
        ("a.b", "not valid"),
    ]:
        reply = ask(server, token)
        assert (reply.status_code, cause in reply.text) == (401, True), reply.text
    assert ask(server, good).is_success


def test_an_expired_token_is_refused(server, issuer):
    issuer.app = oidc_provider_mock.app(access_token_max_age=timedelta(minutes=-2))
    assert ask(server, issuer.sign_in("dana", "devs")).json() == {"error": "The token has expired."}


def test_a_new_key_is_fetched_and_the_old_one_dropped_without_flooding_the_provider(server, issuer, monkeypatch):
    monkeypatch.setattr(oidc, "FETCH_PAUSE", 3600)
    assert ask(server, old := issuer.sign_in("dana", "devs")).is_success
    issuer.app = oidc_provider_mock.app()
    new = issuer.sign_in("dana", "devs")
    assert ([ask(server, new).status_code for _ in range(3)], issuer.key_requests) == ([401] * 3, 1)

    monkeypatch.setattr(oidc, "FETCH_PAUSE", 0)
    assert [ask(server, token).status_code for token in (new, old)] == [200, 401]


def test_a_provider_that_is_down_costs_nothing_once_its_keys_are_known(server, issuer, monkeypatch):
    monkeypatch.setattr(oidc, "FETCH_PAUSE", 0)
    monkeypatch.setattr(oidc, "KEYS_LAST", 0)
    token, working, down = issuer.sign_in("dana", "devs"), issuer.app, Response("Bad gateway", 502)
    statuses = []
    for issuer.app in (down, working, down):
        statuses.append(ask(server, token).status_code)
    assert statuses == [503, 200, 200]


def test_tokens_in_authentiks_form_are_taken(server, issuer, home):
    """A stand-in: an issuer with a trailing slash on another host than its keys, ES256, and a list of audiences."""
    key, name = ec.generate_private_key(ec.SECP256R1()), "https://auth.example.org/application/o/hardwon/"
    published = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "k", "use": "sig"}
    issuer.app = Response(json.dumps({"keys": [published]}))
    configure(home, oidc={"issuer": name, "client_id": CLIENT, "jwks_url": f"{issuer.url}/jwks/"}, groups=GROUPS)
    claims = {"iss": name, "aud": [CLIENT], "sub": "9f2c", "preferred_username": "dana", "groups": ["devs"]}

    def status(**changed):
        return ask(server, jwt.encode(claims | changed, key, "ES256", {"kid": "k"})).status_code

    later = int(time.time()) + 600
    assert [status(exp=later), status(exp=later, iss=name[:-1]), status(exp=later, nbf=later), status()] == [
        200,
        401,
        401,
        401,
    ]
