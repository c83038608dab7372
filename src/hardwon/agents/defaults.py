"""The `agents` section's defaults, apart from `options` so that a hook reads them without a YAML parser."""

DEFAULT_OPTIONS = {"all_projects": False, "brief": True, "ingest": True}
