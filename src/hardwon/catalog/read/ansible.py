"""The connector for playbooks alone."""

from collections.abc import Iterator
from pathlib import Path

from hardwon.catalog.read.folder import CatalogConnector
from hardwon.catalog.read.playbooks import read_playbooks
from hardwon.home import default_home
from hardwon.sources.connector import Folders
from hardwon.types.documents import Entry, Skipped


class AnsibleConnector(CatalogConnector):
    readers = (read_playbooks,)


def scan_playbooks(folder: str) -> Iterator[Entry | Skipped]:
    """Read a folder that is no configured source."""
    home = Path(default_home())
    return AnsibleConnector(AnsibleConnector.Settings(path=folder), Folders(home, home)).scan()
