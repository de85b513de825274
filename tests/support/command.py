"""Running `yeonri parse` in the tests' own process, and as a program."""

import json
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from yeonri.cli import main

TEXT = "비가 온다. 박지민이 어제\r\n부산에서 친구를 만났다.\r\n"
COMMAND = [sys.executable, "-m", "yeonri", "parse", "--no-morphemes"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, which holds `TEXT` as a.txt."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_bytes(TEXT.encode())
    return tmp_path


def run(arguments, stdin=""):
    return CliRunner().invoke(main, ["parse", "--no-morphemes", *arguments.split()], stdin, catch_exceptions=False)


def records(lines):
    return [json.loads(line) for line in getattr(lines, "stdout", lines).splitlines()]


def json_lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def many(count):
    return "".join(f"{number}번째 손님이 어제 부산에서 왔다.\n" for number in range(count))


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
