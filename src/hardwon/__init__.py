"""A memory for coding and ops agents. The names here are the whole public API; every module is private."""

TYPE_CHECKING = False  # hooks import this package, and `typing` alone would cost them milliseconds
if TYPE_CHECKING:
    from hardwon.catalog.match.mapper import TaskMapper
    from hardwon.catalog.playbook_types import MappingResult, PlaybookMetadata
    from hardwon.errors import HardwonError
    from hardwon.failures.types import Context
    from hardwon.memory import Memory
    from hardwon.store.vector_store import FAISSVectorStore
    from hardwon.types.answers import Answer, Brief, Hit, IngestReport, Verdict
    from hardwon.types.nodes import Node

__all__ = [
    "Answer",
    "Brief",
    "Context",
    "FAISSVectorStore",
    "HardwonError",
    "Hit",
    "IngestReport",
    "MappingResult",
    "Memory",
    "Node",
    "PlaybookMetadata",
    "TaskMapper",
    "Verdict",
]

_MODULES = {
    "errors": ("HardwonError",),
    "memory": ("Memory",),
    "store.vector_store": ("FAISSVectorStore",),
    "catalog.match.mapper": ("TaskMapper",),
    "types.answers": ("Answer", "Brief", "Hit", "IngestReport", "Verdict"),
    "failures.types": ("Context",),
    "types.nodes": ("Node",),
    "catalog.playbook_types": ("MappingResult", "PlaybookMetadata"),
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
