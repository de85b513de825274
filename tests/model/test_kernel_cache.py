"""A small package of the same name, with our decorator in it, so that each start compiles in a moment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from yeonri.model import compiled

PROGRAM = """
{}
from yeonri.room.sums import scaled
print(scaled(7), sum(scaled.stats.cache_hits.values()))
"""
FILES = {
    "elsewhere/deep/constants.py": "FACTOR = 2\n",
    "elsewhere/steps.py": "from yeonri.elsewhere.deep import constants\nFACTOR = constants.FACTOR\n",
    "room/sums.py": "from yeonri.elsewhere.steps import FACTOR\nfrom yeonri.model.compiled import kernel\n"
    "@kernel\ndef scaled(x):\n    return x * FACTOR\n",
    "__init__.py": "",
}


@pytest.fixture
def start(tmp_path):
    ours = {f"model/{name}": Path(compiled.__file__).with_name(name) for name in ("compiled.py", "kernel_cache.py")}
    for name, source in (FILES | {name: path.read_text("utf-8") for name, path in ours.items()}).items():
        (tmp_path / "yeonri" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "yeonri" / name).write_text(source, "utf-8")

    def run(before="", **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
        command = [sys.executable, "-B", "-c", PROGRAM.format(before)]
        return subprocess.check_output(command, cwd=tmp_path, env=environment | variables, text=True).split()

    return run


def test_a_kernel_is_cached_until_anything_that_it_uses_changes(start, tmp_path):
    assert [start(), start()] == [["14", "0"], ["14", "1"]]
    (tmp_path / "yeonri/elsewhere/deep/constants.py").write_text("FACTOR = 3\n")
    assert start() == ["21", "0"]
    settings = tmp_path / "yeonri/model/compiled.py"
    settings.write_text(settings.read_text("utf-8").replace('"numpy"', '"python"'), "utf-8")
    assert start() == ["21", "0"]


@pytest.mark.parametrize("suffix", ["nbc", "nbi"])
def test_a_damaged_cache_is_mended(start, tmp_path, suffix):
    start()
    (damaged,) = tmp_path.rglob(f"*.{suffix}")
    damaged.write_bytes(b"")
    assert [start(), start()] == [["14", "0"], ["14", "1"]]


def test_it_runs_with_nowhere_to_write(start, tmp_path):
    """A file in a folder's place stops root too."""
    shutil.rmtree(tmp_path / "yeonri/room/__pycache__", ignore_errors=True)
    (tmp_path / "yeonri/room/__pycache__").touch()
    assert start(HOME=os.devnull) == ["14", "0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_it_runs_on_a_full_disk(start):
    assert start("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))") == ["14", "0"]


def test_numbas_private_members_are_only_a_short_cut(start):
    start()
    slow_imports = "import atexit, sys; atexit.register(lambda: print('numba.np.linalg' in sys.modules))"
    assert start(slow_imports) == ["14", "1", "False"]
    gone = "from yeonri.model.kernel_cache import SafeCache; SafeCache._load_quickly = lambda *_: _.moved"
    assert start(f"{slow_imports}\n{gone}") == ["14", "1", "True"]
