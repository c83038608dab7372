"""The `agents` section's defaults, apart from `options` so that a hook reads them without a YAML parser."""

DEFAULT_OPTIONS: dict = {
    "all_projects": False,
    "brief": True,
    "subagents": True,
    "prompts": True,
    "files": True,
    "fixes": True,
    "budget": 3000,
    "ingest": True,
    "scripted_prompts": "script",
}
