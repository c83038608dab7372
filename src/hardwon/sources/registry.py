"""The source types: the built-in ones, and those that other packages add by entry point."""

from importlib.metadata import EntryPoint, entry_points

from hardwon.config import did_you_mean
from hardwon.errors import ConfigError
from hardwon.sources.connector import SourceConnector

ENTRY_POINT_GROUP = "hardwon.sources"

BUILT_IN = {
    "folder": "hardwon.sources.documents.folder:FolderConnector",
    "obsidian": "hardwon.sources.documents.obsidian:ObsidianConnector",
    "git": "hardwon.sources.documents.git:GitConnector",
    "s3": "hardwon.sources.documents.s3:S3Connector",
    "paperless": "hardwon.sources.documents.paperless:PaperlessConnector",
    "transcripts": "hardwon.sources.transcript_folder:TranscriptsConnector",
    "catalog": "hardwon.catalog.read.folder:CatalogConnector",
    "ansible": "hardwon.catalog.read.ansible:AnsibleConnector",
    "skills": "hardwon.catalog.read.skills:SkillsConnector",
    "agent-manager": "hardwon.sources.agent_manager:AgentManagerConnector",
}


def source_types() -> list[str]:
    return sorted({*BUILT_IN, *entry_points(group=ENTRY_POINT_GROUP).names})


def connector_class(source_type: str) -> type[SourceConnector]:
    """Import one connector. A plug-in cannot replace a built-in type."""
    if source_type in BUILT_IN:
        return EntryPoint(source_type, BUILT_IN[source_type], ENTRY_POINT_GROUP).load()
    for plug_in in entry_points(group=ENTRY_POINT_GROUP, name=source_type):
        try:
            return plug_in.load()
        except Exception as error:  # Importing another package's code can raise anything.
            raise ConfigError(
                f'the plug-in for source type "{source_type}" ({plug_in.value}) cannot be loaded: {error}. '
                "Reinstall its package."
            ) from error
    raise ConfigError(f'unknown source type "{source_type}"{did_you_mean(source_type, source_types())}')
