"""Outside programs that tests run for real."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def missing(what):
    """Skip the test, except in CI, which installs everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def tool(name):
    search = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools" / "bin"), "/usr/sbin"])
    return shutil.which(name, path=search) or missing(name)
