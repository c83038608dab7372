import pytest
from support.hooks import fixed, repository

from hardwon.ingest.run import ingest


@pytest.fixture
def shop(tmp_path, store):
    """A repository in which two rules were stated and one failure was fixed."""
    folder = repository(tmp_path / "shop", "git@example.org:acme/shop.git")
    ingest(store, [fixed(folder).write(tmp_path / "in")], embed=False)
    return folder
