"""The grpcurl and Java examples of docs/other-languages.md."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.tools import tool


@pytest.fixture(scope="module")
def outputs(examples):
    """What each grpcurl block prints."""
    path = f"{Path(tool('grpcurl')).parent}{os.pathsep}{os.environ['PATH']}"
    blocks = [code for code in examples("sh") if code.startswith("grpcurl")]
    return [
        subprocess.check_output(["sh", "-ec", code], env=os.environ | {"PATH": path}, encoding="utf-8")
        for code in blocks
    ]


def messages(output):
    return [json.loads(message) for message in re.findall(r"(?ms)^\{$.*?^\}$", output)]


def test_grpcurl_finds_the_service_by_reflection(outputs):
    health, model = messages(outputs[0])
    assert "rpc ParseStream" in outputs[0] and health == {"status": "SERVING"} and model["schemes"] == ["sejong", "ud"]


def test_grpcurl_unary_call(outputs, parser):
    [reply] = messages(outputs[1])
    words = [word for sentence in parser.parse("비가 온다. 우산을 챙겨라.").sentences for word in sentence.words]
    assert reply["heads"] == [word.head for word in words] and "morpheme_forms" not in reply
    assert [reply["relation_names"][number] for number in reply["relations"]] == [word.deprel for word in words]


def test_grpcurl_stream_goes_on_after_a_bad_request(outputs):
    first, bad, last = messages(outputs[2])
    assert [first["id"], bad["id"], last["id"]] == ["a", "b", "c"]
    assert first["word_counts"] == [4] and bad["error"]["code"] == 3 and last["word_starts"] == [0, 3, 5]


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java_offsets(examples, tmp_path):
    [code] = examples("java")
    source = tmp_path / "Offsets.java"
    source.write_text(f"class Offsets {{ public static void main(String[] arguments) {{\n{code}}} }}", "utf-8")
    command = ["java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", source]
    assert subprocess.check_output(command, encoding="utf-8") == "비가\n"
