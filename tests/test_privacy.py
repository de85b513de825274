"""Nothing leaves the machine: each program runs with a new home and no network, and its system calls are traced."""

import os
import re
import subprocess
import sys
import textwrap

import pytest

from support.network import loopback_only
from support.tools import ROOT, tool
from support.toys import KAIST, toy_arguments
from support.triton import require_triton

TEXT = "이순신은 1598년 노량에서 전사했다."
DNS = "53"


@pytest.fixture
def traces(tmp_path):
    """Runs Python. Returns the addresses beyond loopback that it tried, and the files that it left."""

    def run(*arguments):
        home, scratch, log = tmp_path / "home", tmp_path / "tmp", tmp_path / "calls"
        home.mkdir()
        scratch.mkdir()
        # No switch of the caller's may stand in for the package's own.
        variables = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        folders = [str(ROOT / name) for name in ("server", "clients", "tests")]
        variables |= {"HOME": str(home), "TMPDIR": str(scratch), "PYTHONPATH": os.pathsep.join(folders)}
        strace = [tool("strace"), "-f", "--seccomp-bpf", "-o", log, "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
        command = loopback_only([*strace, "-s", 0, sys.executable, *arguments])
        done = subprocess.run(command, cwd=tmp_path, env=variables, input=TEXT, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr[-3000:]
        tried = re.findall(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]*)"', log.read_text(errors="replace"))
        # A resolver may be on loopback, and looking a name up is the start of a connection.
        outside = {(host, port) for port, host in tried if port == DNS or not re.match(r"(::ffff:)?127\.|::1$", host)}
        left = [path for folder in (home, scratch) for path in folder.rglob("*") if path.is_file()]
        return outside, sorted(str(path.relative_to(tmp_path)) for path in left)

    return run


def test_the_trace_sees_a_child_that_looks_up_a_name_and_keeps_a_file(traces):
    code = """
        import os, pathlib, socket
        if os.fork() == 0:
            socket.socket(type=socket.SOCK_DGRAM).sendto(b"?", ("127.0.0.1", 53))
            (pathlib.Path.home() / "id").touch()
    """
    assert traces("-c", textwrap.dedent(code)) == ({("127.0.0.1", DNS)}, ["home/id"])


def test_the_library(traces):
    code = """
        import sys, yeonri
        text = sys.stdin.read()
        for analyser in ("kiwi", "fast"):
            assert yeonri.load(analyser=analyser).parse(text).sentences[0].words[0].morphemes
    """
    assert traces("-c", textwrap.dedent(code)) == (set(), [])


def test_the_command(traces):
    assert traces("-m", "yeonri", "parse", "--no-morphemes") == (set(), [])


def test_gateways_their_client_and_triton(traces):
    require_triton()
    code = """
        import os, sys
        from support.gateway import Gateway
        from support.triton import Triton
        from yeonri_client import Client
        del os.environ["ORT_DISABLE_TELEMETRY"]  # each server must see to it for itself

        text = sys.stdin.read()
        with Triton() as triton:
            for flags in ([], ["--triton", triton.address]):
                with Gateway(*flags) as gateway, Client(gateway.address) as client:
                    assert client.parse(text).sentences[0].words
    """
    assert traces("-c", textwrap.dedent(code)) == (set(), [])


def test_training_and_its_export(traces):
    pytest.importorskip("torch")
    arguments = toy_arguments("compact", "model", "--set=training.epochs=1", corpora=[KAIST])
    assert traces("-m", "yeonri", *arguments) == (set(), [])


def test_hugging_face_is_asked_for_files_alone(traces):
    pytest.importorskip("transformers")
    code = """
        import os, yeonri
        from huggingface_hub import constants
        assert constants.HF_HUB_DISABLE_TELEMETRY and os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"
    """
    assert traces("-c", textwrap.dedent(code)) == (set(), [])
