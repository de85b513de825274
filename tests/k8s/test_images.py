"""Without Docker: the Dockerfiles' own steps, run in a scratch root, and then started and probed as their pods are."""

import contextlib
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from support.cluster import eventually, get, of_kind, rendered, running
from support.tools import ROOT, tool
from support.triton import LAUNCHER, free_ports, require_triton

TEXT = "이순신은 1598년 노량에서 전사했다."
FAKE_ENGINE = """
import json, os, pathlib, signal, sys
with open("calls", "a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
if sys.argv[1] == "run" and not os.environ["BROKEN"]:
    pathlib.Path("pid").write_text(str(os.getpid()))
    [port] = [option.split(":")[1] for option in sys.argv if option.startswith("--publish=127.0.0.1:")]
    os.execv(sys.executable, [sys.executable, "-m", "yeonri", "serve", "--port=0", f"--http-port={port}"])
if sys.argv[1] == "stop":
    os.kill(int(pathlib.Path("pid").read_text()), signal.SIGTERM)
"""


class Image:
    """The folders that a Dockerfile writes, under `root`. Its stages share them. `base` is its base's variables."""

    def __init__(self, name, root, base=None, **arguments):
        self.root, self.variables, self.command = root, dict(base or {}), []
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | self.variables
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
                *sources, target = rest.split()
                for source in sources:
                    copy(context / source, Path(target, Path(source).name if target.endswith("/") else ""))
            elif instruction == "RUN":
                script = f'python() {{ "{sys.executable}" "$@"; }}; {rest}'
                subprocess.run(script, shell=True, check=True, cwd=root, env=inherited | arguments)
            elif instruction == "ENV":
                self.variables |= (pair.split("=", 1) for pair in shlex.split(rest.replace("$PATH", os.defpath)))
            elif instruction in ("ENTRYPOINT", "CMD"):
                self.command += json.loads(rest)
        shutil.rmtree(context)
        assert not (root / "src").exists()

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
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


def nvidias_base(root):
    """A stand-in for NVIDIA's image: the wheel's server in /opt/tritonserver, and a python3 with pip and NumPy 1.26."""
    require_triton()
    script = runpy.run_path(LAUNCHER[1])
    (root / "opt").mkdir(parents=True)
    (root / "opt" / "tritonserver").symlink_to(script["HOME"] / script["SERVER"])
    venv.create(root / "usr", symlinks=True, with_pip=True)
    packages = root / "usr" / "lib" / f"python{sysconfig.get_python_version()}" / "site-packages"
    for folder in (script["HOME"] / script["PACKAGES"]).glob("numpy*"):
        (packages / folder.name).symlink_to(folder)
    return {"PATH": f"{root}/usr/bin:{os.defpath}", "LD_LIBRARY_PATH": script["environment"]()["LD_LIBRARY_PATH"]}


def probes(name):
    [container] = rendered("gpu")["Deployment", name]["spec"]["template"]["spec"]["containers"]
    return [container[f"{kind}Probe"] for kind in ("startup", "liveness", "readiness")]


def test_dockerfiles_pass_hadolint():
    dockerfiles = sorted((ROOT / "docker").glob("*.Dockerfile"))
    result = subprocess.run([tool("hadolint"), *dockerfiles], capture_output=True, text=True)
    assert dockerfiles and result.returncode == 0, result.stdout


def test_tritons_image_is_nvidias_at_the_release_and_with_the_torch_that_the_docs_name():
    recipe, docs = (
        (ROOT / name).read_text(encoding="utf-8") for name in ("docker/triton.Dockerfile", "docs/deployment.md")
    )
    [base] = re.findall(r"(?m)^FROM (nvcr\.io/nvidia/tritonserver:\d\d\.\d\d-py3)$", recipe)
    [torch] = re.findall(r"torch==([\d.]+)", recipe)
    assert base in docs and f"torch {torch}" in docs
    assert f'"torch=={torch}"' in (ROOT / "pyproject.toml").read_text()  # the one that the tests run


@pytest.mark.parametrize("engine", ["docker", "podman"])
def test_make_images_checks_a_running_container_and_stops_it(engine, tmp_path):
    """The engine is a stand-in, whose container is a gateway from this checkout."""
    (tmp_path / engine).write_text(f"#!{sys.executable}\n{FAKE_ENGINE}")
    (tmp_path / engine).chmod(0o755)
    command = [sys.executable, ROOT / "scripts" / "images.py", "--quiet"]
    variables = os.environ | {"PATH": str(tmp_path), "BROKEN": "yes" if engine == "podman" else ""}
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    calls = [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]
    assert calls[0][:2] == ["build", "--quiet"] and {"run", "--read-only", "--cap-drop=ALL"} <= set(calls[1])
    if engine == "podman":
        assert done.returncode == 1 and "did not become ready" in done.stderr
    else:
        assert done.returncode == 0 and "parsed a sentence" in done.stdout, done.stderr
        assert calls[2][0] == "stop"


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
    triton = Image("triton", tmp_path / "triton", nvidias_base(tmp_path / "triton"), DEVICE="cpu")
    gateway = Image("gateway", tmp_path / "gateway")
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
