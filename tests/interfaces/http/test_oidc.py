"""JWTs from a real provider."""

import base64
import json
import time
from datetime import timedelta

import jwt
import oidc_provider_mock
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from mcp.client.auth.utils import extract_resource_metadata_from_www_auth
from mcp.shared.auth import ProtectedResourceMetadata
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


def test_tokens_in_keycloaks_form_are_taken(server, issuer, home):
    """A stand-in: the client in `azp` alone, and groups as paths."""
    key, name = ec.generate_private_key(ec.SECP256R1()), "https://auth.example.org/realms/acme"
    issuer.app = Response(json.dumps({"keys": [jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True)]}))
    configure(home, oidc={"issuer": name, "client_id": CLIENT, "jwks_url": f"{issuer.url}/certs"}, groups=GROUPS)
    claims = {"iss": name, "azp": CLIENT, "typ": "Bearer", "sub": "9f2c", "exp": int(time.time()) + 600}
    claims |= {"preferred_username": "dana", "groups": ["/devs", "/guests/auditors"]}

    def reply(**changed):
        return ask(server, jwt.encode(claims | changed, key, "ES256"))

    for taken in (reply(), reply(aud="account")):
        assert {p["name"]: p["right"] for p in taken.json()["projects"]} == {"shop": "write"}
    assert [reply(azp="wiki").status_code, reply(typ=None, aud="billing").status_code] == [401, 401]


def test_an_mcp_client_finds_the_provider_from_a_refusal(server, issuer):
    refused = server.post("/mcp", json={})
    found = ProtectedResourceMetadata.model_validate(
        server.get(extract_resource_metadata_from_www_auth(refused)).json()
    )
    assert str(found.resource) == str(refused.url)
    assert [str(url).rstrip("/") for url in found.authorization_servers] == [issuer.url]
    proxied = {"Host": "memory.example.org", "X-Forwarded-Proto": "https"}
    whole = server.get("/.well-known/oauth-protected-resource", headers=proxied)
    assert whole.json()["resource"] == "https://memory.example.org"


def test_the_mcp_route_refuses_other_sites_pages_even_with_a_token(server, issuer):
    headers = bearer(issuer.sign_in("dana", "devs")) | {"Host": "memory.example.org", "Accept": "application/json"}
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    origins = ({}, {"Origin": "https://memory.example.org"}, {"Origin": "https://other.example"}, {"Origin": "null"})
    assert [server.post("/mcp", json=ping, headers=headers | o).status_code for o in origins] == [200, 200, 403, 403]
