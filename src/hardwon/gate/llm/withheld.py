"""What no model is sent: history that `exclude` names, though it was learnt before the rule was set."""

from hardwon.errors import HardwonError
from hardwon.store.events import TRANSCRIPT
from hardwon.store.exclusions import Exclusions
from hardwon.store.store import Store


def is_withheld(store: Store, project: str) -> bool:
    """By the project's key. One excluded folder or transcript is enough, because points mix their sources."""
    if not store.config.has("exclude") or not (known := store.records.projects().get(project)):
        return False
    rules = store.config.section("exclude", Exclusions)
    transcripts = [event.data for event in store.records.events(TRANSCRIPT, project=project)]
    paths = [*known.folders, *(path for each in transcripts for path in (each.path, each.place.folder))]
    return rules.covers_project(known.name, *known.given_names, *known.remotes) or rules.covers_path(*paths)


def refuse_if_withheld(store: Store, project: str) -> None:
    if is_withheld(store, project):
        raise HardwonError(
            f"{store.records.projects().name(project)} holds history that `exclude` names in {store.config.path}, so "
            "none of it goes to a model. Change that, or erase that history with `mem forget`."
        )
