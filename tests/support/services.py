import os

import pytest


def service(variable):
    """Where a real service is, as `.ci/services` exported it. Without it, a test fails in CI and skips elsewhere."""
    if os.environ.get(variable):
        return os.environ[variable]
    reason = f"{variable} is not set: run `.ci/services start` and `. .services/env.sh`"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
