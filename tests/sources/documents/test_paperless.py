import ssl
import subprocess
import sys

import pytest
from support.sources import PAPERLESS_TOKEN, Paperless, scan, serving

from hardwon.errors import HardwonError, Unavailable
from hardwon.sources.documents import paperless


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(paperless, "PAGE_SIZE", 2)
    with Paperless(monkeypatch).running() as server:
        for number in range(1, 7):
            server.put(f"Paper {number}", f"Text {number}")
        yield server


@pytest.mark.parametrize("versions", [(9, 10), range(1, 8), (10, 11)], ids=["current", "older", "newer"])
def test_every_page_is_read_with_names_for_ids(server, tmp_path, versions):
    server.versions = versions
    server.put("Paper 5", "Boiler service", tags=[1, 2], correspondent=7, document_type=3)
    documents, _ = scan(server.block, tmp_path)
    assert list(documents) == list("123456")
    paper = documents["5"]
    assert (paper.title, paper.text, paper.path) == ("Paper 5", "Boiler service", f"{server.url}/documents/5/details")
    named = {"tags": ["House", "Tax"], "correspondent": "Acme", "document_type": "Invoice", "created": "2026-03-02"}
    assert paper.details == named


def test_a_deletion_during_the_walk_hides_no_other_document(server, tmp_path):
    server.before_page = lambda query: query.get("page") == "2" and server.delete("Paper 1")
    assert set(scan(server.block, tmp_path)[0]) >= set("23456")


def test_tags_narrow_it_down(server, tmp_path):
    server.put("Paper 4", "Roof", tags=[2])
    assert list(scan(server.block | {"tags": ["house"]}, tmp_path)[0]) == ["4"]
    with pytest.raises(HardwonError, match='no tag "Garden"'):
        scan(server.block | {"tags": ["Garden"]}, tmp_path)


def test_a_user_who_may_not_see_correspondents_still_gets_the_text(server, tmp_path):
    del server.named["correspondents"]
    assert len(scan(server.block, tmp_path)[0]) == 6


def test_the_token_may_come_from_a_file(server, tmp_path):
    (tmp_path / "token").write_text(PAPERLESS_TOKEN + "\r\n", encoding="utf-8-sig")
    assert scan(server.block | {"token_env": "", "token_file": str(tmp_path / "token")}, tmp_path)[0]


@pytest.mark.parametrize(
    ("token", "advice"), [("wrongvalue", "Check the token"), ("", "not set"), ("wrongvalue\nmore", "one line")]
)
def test_a_bad_token_is_explained_and_not_shown(server, tmp_path, monkeypatch, token, advice):
    monkeypatch.setenv("PAPERLESS_TOKEN", token)
    with pytest.raises(HardwonError, match=advice) as raised:
        scan(server.block, tmp_path)
    assert "wrongvalue" not in str(raised.value)
    assert not isinstance(raised.value, Unavailable)


@pytest.mark.parametrize("reply", [(200, b"<html>Sign in</html>"), (302, b"", {"Location": "/login"})])
def test_a_login_page_in_front_is_not_taken_for_an_empty_archive(server, tmp_path, reply):
    with serving(lambda *_: reply) as url, pytest.raises(HardwonError, match="`url`"):
        scan(server.block | {"url": url}, tmp_path)


def test_tags_of_two_owners_may_share_a_name(server, tmp_path):
    server.named["tags"][3] = "house"
    server.put("Paper 2", "Roof", tags=[2]), server.put("Paper 4", "Boiler", tags=[3])
    assert list(scan(server.block | {"tags": ["House"]}, tmp_path)[0]) == ["2", "4"]


@pytest.mark.skipif(sys.platform != "linux", reason="the system's store is a file only on Linux")
def test_a_private_authority_in_the_systems_store_is_trusted(server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=papers -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    with serving(server.answer, tls) as url:
        with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
            scan(server.block | {"url": url}, tmp_path)
        # The machine's own store is not ours to change.
        monkeypatch.setattr(ssl.SSLContext, "set_default_verify_paths", lambda c: c.load_verify_locations(certificate))
        assert len(scan(server.block | {"url": url}, tmp_path)[0]) == 6
