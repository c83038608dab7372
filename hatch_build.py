"""Compiles the source on an editable install, as installers do for every other kind.

Where PYTHONDONTWRITEBYTECODE is set, each hook run would otherwise compile its modules again, at several times the
cost of its work.
"""

import compileall
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            compileall.compile_dir(Path(self.root, "src"), quiet=2)
