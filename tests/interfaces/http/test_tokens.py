from hardwon.interfaces.http.settings import LiveSettings


def test_the_server_stays_closed_after_its_last_token_is_revoked(mem, home):
    home.mkdir()
    (home / "config.yaml").write_text(f"server:\n  tokens:\n    dev: {{sha256: {'a' * 64}, read: [shop]}}\n")
    mem("token", "revoke", "dev")
    settings = LiveSettings(home)
    assert (settings.has_sign_in, settings.current().tokens) == (True, {})
