"""The built wheel, in a clean environment outside the checkout, with no extras."""

import json
import subprocess
import sys
import venv

import pytest

from support.tools import ROOT


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    venv.create(folder / "venv", with_pip=True)

    def run(program, *arguments, text=None):
        command = [folder / "venv" / "bin" / program, *arguments]
        return subprocess.run(command, cwd=folder, input=text, capture_output=True, encoding="utf-8")

    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT], check=True)
    installed = run("pip", "install", "--quiet", *folder.glob("yeonri-*.whl"))
    assert installed.returncode == 0, installed.stderr
    return run


def test_parses(run):
    done = run("yeonri", "parse", "--format", "jsonl", text="친구가 부산에 갔다.")
    assert done.returncode == 0, done.stderr
    words = json.loads(done.stdout)["words"]
    assert [(word["head"], word["morphemes"][0]["form"]) for word in words] == [(3, "친구"), (3, "부산"), (0, "가")]


def test_every_command_and_the_clients_load(run):
    assert "loadtest" in run("yeonri", "--help").stdout
    imported = run(
        "python", "-c", "import yeonri, yeonri_client.load, yeonri.gateway.launch; print(yeonri.explain('NP_SBJ'))"
    )
    assert "subject" in imported.stdout.lower(), imported.stderr


def test_training_lists_its_recipes_and_names_its_extra(run):
    assert "compact" in run("yeonri", "train", "--list").stdout
    refused = run("yeonri", "train", "compact", "--train", ROOT / "tests/fixtures/kaist.conllu", "--out", "model")
    assert refused.returncode == 1 and "`train` extra" in refused.stderr
