import sys

import pytest

URL = "postgres: {url: 'postgresql://app@127.0.0.1/app'}"
PASSWORD = "hunter" + "2two"


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        ("{log: /shared}", 'needs the setting "postgres"'),
        ("{postgres: {}}", 'one of "url", "url_env" and "url_file"'),
        (f"{{postgres: {{url: 'postgresql://app:{PASSWORD}@db/app'}}}}", "holds a password"),
        (f"{{postgres: {{url: 'postgresql://app:a/{PASSWORD}@db/app'}}}}", "holds a password"),
        (f"{{postgres: {{url: 'host=db password = {PASSWORD}'}}}}", "holds a password"),
        (f"{{postgres: {{url: 'host=db', password_env: {PASSWORD}}}}}", "password_env"),
        ("{postgres: {url_env: NOT_SET_ANYWHERE}}", "NOT_SET_ANYWHERE is not set"),
        (f"{{{URL}, name: 'a; drop'}}", "storage.name"),
        (f"{{{URL}, opensearch: {{url: 'search:9200'}}}}", "should start with https://"),
        (f"{{{URL}, opensearch: {{url: 'http://app:{PASSWORD}@search'}}}}", "holds a login"),
        (f"{{{URL}, opensearch: {{url: 'http://search', user: app}}}}", '"user" goes with'),
    ],
)
def test_a_mistake_is_named_without_the_password(mem, home, section, complaint):
    home.mkdir()
    (home / "config.yaml").write_text(f"storage: {section}\n", encoding="utf-8")
    error = mem("rebuild", ok=1).stderr
    assert complaint in error and PASSWORD not in error


def test_a_log_that_was_left_behind_is_not_silently_dropped(mem, home, tmp_path):
    mem("remember", "Invoices are kept for ten years.", "--project", "shop")
    (home / "config.yaml").write_text(f"storage: {{{URL}, log: '{tmp_path}'}}\n", encoding="utf-8")
    assert f"still holds events. Move all that is in it to {tmp_path}" in mem("rebuild", ok=1).stderr


def test_the_missing_extra_is_named(mem, home, monkeypatch):
    monkeypatch.setitem(sys.modules, "hardwon.store.postgres.backend", None)
    home.mkdir()
    (home / "config.yaml").write_text(f"storage: {{{URL}}}\n", encoding="utf-8")
    assert '"postgres" extra' in mem("stats", ok=1).stderr
