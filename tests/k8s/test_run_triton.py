"""scripts/run_triton.py: where Triton listens, what it answers, and when it is stopped."""

import os
import runpy
import shutil
import subprocess
from urllib.error import HTTPError

import grpc
import psutil
import pytest

from support.cluster import get, rendered
from support.gateway import wait_for
from support.tools import tool
from support.triton import LAUNCHER, Triton

script = runpy.run_path(LAUNCHER[1])


@pytest.fixture(scope="module")
def triton():
    with Triton() as server:
        yield server


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "triton.test"])
def test_the_wheel_refuses_other_hosts_than_loopback(host):
    with pytest.raises(SystemExit, match=r"only on a loopback --host"):
        script["keep_to_loopback"](host, [])


@pytest.mark.parametrize(
    "option",
    ["--grpc-address=127.0.0.2", "--http-addr 127.0.0.2", "--metrics-address=127.0.0.2", "--allow-sagemaker=1"],
)
def test_the_wheel_refuses_options_that_open_other_addresses(option):
    done = subprocess.run([*LAUNCHER, "--install-only", *option.split()], capture_output=True, text=True)
    assert done.returncode == 1 and "only on a loopback --host" in done.stderr


def test_the_wheel_listens_on_loopback_alone(triton):
    sockets = [each for each in psutil.Process(triton.pid).net_connections() if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.port for each in sockets} == {triton.port, triton.http_port, triton.metrics_port}
    assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {"127.0.0.1"}


def test_http_answers_the_pods_probes_and_nothing_else(triton):
    [container] = rendered("gpu")["Deployment", "yeonri-triton"]["spec"]["template"]["spec"]["containers"]
    for kind in ("startup", "liveness", "readiness"):
        get(triton.http_port, container[f"{kind}Probe"]["httpGet"]["path"])
    for path, body in [("models/yeonri/infer", b"{}"), ("repository/index", b"{}"), ("logging", None), ("", None)]:
        with pytest.raises(HTTPError, match="403"):
            get(triton.http_port, f"/v2/{path}".rstrip("/"), body)


@pytest.mark.parametrize("method", ["LogSettings", "TraceSetting", "RepositoryIndex", "SystemSharedMemoryStatus"])
def test_grpc_refuses_what_gateways_do_not_use(triton, method):
    with grpc.insecure_channel(triton.address) as channel, pytest.raises(grpc.RpcError, match="restricted"):
        channel.unary_unary(f"/inference.GRPCInferenceService/{method}")(b"", timeout=60)


def test_only_a_models_death_counts(tmp_path):
    stub = shutil.copy(tool("true"), tmp_path / script["STUB"])
    with subprocess.Popen([tool("true")]) as stranger, subprocess.Popen([stub]) as model:
        wait_for(lambda: all(psutil.Process(each.pid).status() == psutil.STATUS_ZOMBIE for each in (stranger, model)))
        assert script["dead_models"](os.getpid()) == {str(model.pid)}
        assert script["dead_models"](stranger.pid) == set()


def test_a_server_that_is_not_there_is_named(tmp_path):
    done = subprocess.run([*LAUNCHER, f"--server={tmp_path}"], capture_output=True, text=True)
    assert done.returncode == 1 and f"{tmp_path}/bin/tritonserver is not a program" in done.stderr
