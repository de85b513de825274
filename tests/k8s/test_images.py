"""Without Docker: the Dockerfiles' own steps, run in a scratch root, and then started and probed as their pods are."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from support.cluster import eventually, get, of_kind, rendered, running
from support.tools import ROOT, tool
from support.triton import free_ports

TEXT = "이순신은 1598년 노량에서 전사했다."


class Image:
    """The folders that a Dockerfile writes, under `root`. Its stages share them."""

    def __init__(self, name, root, **arguments):
        self.root, self.variables, self.command = root, {}, []
        context = root / "context"
        for line in (ROOT / ".dockerignore").read_text().splitlines():
            if line.startswith("!"):
                copy(ROOT / line[1:], context / line[1:])
        (root / "tmp").mkdir()
        text = (ROOT / "docker" / f"{name}.Dockerfile").read_text().replace("\\\n", "")
        text = re.sub(r"(?<![\w/])/(src|opt|tmp)\b", rf"{root}/\1", text)
        for instruction, rest in re.findall(r"(?m)^([A-Z]+) (.*)", text):
            if instruction == "ARG":
                arguments.setdefault(*rest.split("="))
            elif instruction == "COPY" and not rest.startswith("--from"):
                source, target = rest.split()
                copy(context / source, Path(target))
            elif instruction == "RUN":
                script = f'python() {{ "{sys.executable}" "$@"; }}; {rest}'
                subprocess.run(script, shell=True, check=True, cwd=root, env=os.environ | arguments)
            elif instruction == "ENV":
                self.variables |= (pair.split("=", 1) for pair in shlex.split(rest.replace("$PATH", os.defpath)))
            elif instruction in ("ENTRYPOINT", "CMD"):
                self.command += json.loads(rest)
        for folder in (context, root / "src"):  # the last stage has neither
            shutil.rmtree(folder)

    def files(self):
        """All but bytecode, which Python does without where it cannot write."""
        paths = (self.root / "opt").rglob("*")
        return {path: path.lstat().st_mtime_ns for path in paths if path.is_file() and path.suffix != ".pyc"}

    def run(self, *arguments, **variables):
        return running(
            [*self.command, *arguments], self.root / "log", 30, env=self.variables | variables, cwd=self.root
        )


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


def probes(name):
    [container] = rendered("gpu")["Deployment", name]["spec"]["template"]["spec"]["containers"]
    return [container[f"{kind}Probe"] for kind in ("startup", "liveness", "readiness")]


def test_dockerfiles_pass_hadolint():
    dockerfiles = sorted((ROOT / "docker").iterdir())
    result = subprocess.run([tool("hadolint"), *dockerfiles], capture_output=True, text=True)
    assert dockerfiles and result.returncode == 0, result.stdout


@pytest.mark.timeout(1800)
def test_the_gpu_overlays_pods_work_together_and_write_only_to_tmp(tmp_path, parser):
    def gateway_health(expected):
        with grpc.insecure_channel(f"127.0.0.1:{probe}") as channel:
            try:
                requests = [health_pb2.HealthCheckRequest(service=p["grpc"].get("service")) for p in gateway_probes]
                replies = [health_pb2_grpc.HealthStub(channel).Check(request, timeout=10) for request in requests]
            except grpc.RpcError as error:
                raise AssertionError((gateway.root / "log").read_text()) from error
        assert [reply.status == reply.SERVING for reply in replies] == expected

    gateway_probes, [config_map] = probes("yeonri-gateway"), of_kind("gpu", "ConfigMap")
    gateway, triton = Image("gateway", tmp_path / "gateway"), Image("triton", tmp_path / "triton", DEVICE="cpu")
    before = gateway.files() | triton.files()
    port, http, probe, triton_port, triton_http, triton_metrics = map(str, free_ports(6))
    variables = config_map["data"] | {"YEONRI_HOST": "127.0.0.1", "YEONRI_TRITON": f"localhost:{triton_port}"}
    variables |= {"YEONRI_PORT": port, "YEONRI_HTTP_PORT": http, "YEONRI_PROBE_PORT": probe}

    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(gateway.run(**variables))]
        eventually(lambda: gateway_health([True, True, False]), 300)  # started and live, but not ready
        ports = f"--grpc-port={triton_port}", f"--http-port={triton_http}", f"--metrics-port={triton_metrics}"
        processes.append(stack.enter_context(triton.run("--host=127.0.0.1", *ports)))
        for check in probes("yeonri-triton"):
            eventually(lambda check=check: get(triton_http, check["httpGet"]["path"]))
        eventually(lambda: gateway_health([True, True, True]))

        reply = eventually(lambda: get(http, "/v1/parse", json.dumps({"text": TEXT}).encode()))
        [sentence], [expected] = json.loads(reply)["sentences"], parser.parse(TEXT).sentences
        assert [(w["head"], w["deprel"]) for w in sentence["words"]] == [(w.head, w.deprel) for w in expected.words]
        for process in processes:
            process.terminate()
            assert process.wait(120) == 0
    assert gateway.files() | triton.files() == before
    for image in (gateway, triton):
        shutil.rmtree(image.root / "opt")  # about a gigabyte, which pytest would keep
