"""A real Triton on free loopback ports."""

import contextlib
import functools
import http.client
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from support.tools import ROOT, missing
from yeonri.encoders.triton.model_repository import write_repository
from yeonri.model import BUNDLED, Model, seal

LAUNCHER = [sys.executable, str(ROOT / "scripts" / "run_triton.py")]


@functools.cache
def is_installed():
    return subprocess.run([*LAUNCHER, "--install-only"], capture_output=True).returncode == 0


def require_triton():
    pytest.importorskip("tritonclient")
    if not is_installed():
        missing("Triton")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


class Triton:
    """`with Triton() as triton:` serves the bundled model at `triton.address`, with one instance.

    Give it a model folder, or a ready-made `repository`. `arguments` go to tritonserver.
    """

    def __init__(self, model=None, *, repository=None, host="127.0.0.1", port=None, arguments=()):
        require_triton()
        self._scratch = tempfile.TemporaryDirectory(prefix="triton-")
        self._log = Path(self._scratch.name, "log")
        self._name = f"yeonri-test-{uuid.uuid4().hex}-"
        self._process = None
        self.host, self.arguments = host, list(arguments)
        self.port, self.http_port, self.metrics_port = free_ports(3)
        self.port = port or self.port
        self.address = f"{host}:{self.port}"
        self.repository = repository or Path(self._scratch.name, "repository")
        if repository is None:
            self.export(model)

    def export(self, model):
        """Put another model folder in the repository, for the next start."""
        write_repository(Model.open(model), self.repository, instances=1, overwrite=True)

    def start(self):
        command = [*LAUNCHER, f"--repository={self.repository}", f"--host={self.host}", f"--grpc-port={self.port}"]
        command += [f"--http-port={self.http_port}", f"--metrics-port={self.metrics_port}"]
        command += [f"--backend-config=python,shm-region-prefix-name={self._name}", *self.arguments]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        deadline = time.monotonic() + 180
        while self._get(self.http_port, "/v2/health/ready") is None or self.metrics() is None:
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                pytest.fail(f"Triton did not start:\n{self._log.read_text(errors='replace')}")
            time.sleep(0.1)
        return self

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    def signal(self, number):
        """Signal the server and its Python processes."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def kill(self):
        """As a crash would: no call is finished."""
        if self._process is not None:
            self.signal(signal.SIGKILL)
            self._process.wait()
            self._process = None
        for region in Path("/dev/shm").glob(f"{self._name}*"):
            region.unlink(missing_ok=True)

    def restart(self):
        """Kill it if it runs, and start it on the same ports."""
        self.kill()
        return self.start()

    def metrics(self):
        return self._get(self.metrics_port, "/metrics")

    def metric(self, name):
        """The sum of a metric over its labels."""
        return sum(float(line.split()[-1]) for line in self.metrics().splitlines() if line.startswith(name + "{"))

    def _get(self, port, path):
        connection = http.client.HTTPConnection(self.host, port, timeout=30)
        with contextlib.closing(connection), contextlib.suppress(OSError):
            connection.request("GET", path)
            response = connection.getresponse()
            return response.read().decode() if response.status == 200 else None
        return None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._scratch.cleanup()


def twin_model(folder):
    """A copy of the bundled model with another content hash: its tensors fit, so only the hash tells them apart."""
    shutil.copytree(BUNDLED, folder)
    (folder / "twin.json").write_text("{}")
    seal(folder, Model.open().manifest)
    return folder
