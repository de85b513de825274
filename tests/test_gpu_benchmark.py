"""The GPU benchmark, rehearsed on the CPU."""

import importlib.metadata
import os
import re
import subprocess
import sys
import sysconfig

import pytest

from support.gateway import sentences
from support.network import loopback_only
from support.tools import ROOT
from support.triton import require_triton

TREEBANK = ROOT / "tests" / "fixtures" / "kaist.conllu"


def run(script, *arguments, offline=False, **options):
    command = [sys.executable, script, *map(str, arguments)]
    return subprocess.run(loopback_only(command) if offline else command, capture_output=True, text=True, **options)


@pytest.mark.parametrize(("device", "message"), [("cuda:99", "CUDA device|no cuda:99|needs torch"), ("gpu", "unknown")])
def test_a_missing_gpu_is_an_error_and_not_a_measurement(device, message):
    done = run(ROOT / "benchmarks" / "gpu.py", TREEBANK, TREEBANK, "--paths", "triton", "--device", device)
    assert (done.returncode, done.stdout) == (1, "") and re.search(message, done.stderr), done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.timeout(1800)
def test_a_pack_runs_with_no_network_and_reports_an_overload_as_one(tmp_path):
    require_triton()
    texts, frozen, pack = tmp_path / "sentences.txt", tmp_path / "frozen.txt", tmp_path / "pack"
    texts.write_text("\n".join(sentences(500)), encoding="utf-8")
    host = {each.name: each.version for each in importlib.metadata.distributions()} | {"orjson": "3.0.0"}
    frozen.write_text("".join(f"{name}=={version}\n" for name, version in host.items()))
    python = sysconfig.get_python_version()
    done = run(ROOT / "benchmarks" / "gpu_pack.py", pack, texts, TREEBANK, "--python", python, "--host-has", frozen)
    assert done.returncode == 0, done.stderr
    assert {wheel.name.partition("-")[0] for wheel in (pack / "supplies" / "wheels").iterdir()} == {"orjson", "pip"}

    # The pack's code has no compiled kernels, so this is also a first start.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    options = ["--device=cpu", "--paths", "library", "triton", "--seconds=1", "--rates=2000000", "--workers=1"]
    done = run(pack / "benchmarks" / "gpu_run.py", *options, offline=True, env=variables, cwd=tmp_path)
    assert done.returncode == 0, done.stderr[-3000:]
    assert done.stdout.startswith("The CPU, with no GPU;") and done.stdout.count("+0.00 from the CPU's") == 2
    loads = re.findall(r"\| triton \| (.*) \| ([\d,]+) a second reached, ([\d,]+) unsent", done.stdout)
    [(_, fastest, _), (half, _, _), (_, reached, unsent)] = [
        (title, *(int(number.replace(",", "")) for number in numbers)) for title, *numbers in loads
    ]
    assert int(re.sub(r"\D", "", half.partition(" a second")[0])) == pytest.approx(fastest / 2, abs=1)
    assert reached < 1_000_000 < unsent
