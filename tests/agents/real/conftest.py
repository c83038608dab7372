"""These tests run the real agent programs against a mock model. Only `.ci/agents` collects them."""

import os

import pytest

collect_ignore_glob = [] if os.environ.get("HARDWON_AGENTS") else ["test_*.py"]


@pytest.fixture
def agent(kind, tmp_path):
    """Not yet wired. There is no embedder, since the time that loading one takes could decide a test."""
    program = kind(tmp_path)
    program.box.store.mkdir(mode=0o700, parents=True)
    config = "embedder: {type: none}\nagents: {scripted_prompts: person}\n"
    program.box.write(program.box.store / "config.yaml", config)
    yield program
    program.box.await_ingest()
    program.box.mock.shutdown()
    program.box.mock.server_close()
