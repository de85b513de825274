"""A real `yeonri serve` process on free loopback ports."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import grpc
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from yeonri.v1.parser_pb2_grpc import ParserServiceStub


def wait_for(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"still false after {seconds} s: {condition}")
        time.sleep(0.02)
    return value


class Gateway:
    """`with Gateway("--workers", 2) as gateway:` serves gRPC at `gateway.address` and HTTP at `gateway.url`.

    Leave `morphemes` off unless the test needs them: Kiwi takes seconds to load.
    """

    def __init__(self, *arguments, morphemes=False, env=None):
        self.arguments = [*map(str, arguments), *([] if morphemes else ["--no-morphemes"])]
        self.port = self.http_port = 0
        self.tls = None
        """The `ssl.SSLContext` for `http`, if the gateway has TLS."""
        self._env = {name: value for name, value in os.environ.items() if not name.startswith(("YEONRI_", "OTEL_"))}
        self._env |= env or {}
        self._scratch = tempfile.TemporaryDirectory(prefix="gateway-")
        self._env["TMPDIR"] = self._scratch.name
        self._log = Path(self._scratch.name, "log")
        self.process = None

    def spawn(self):
        """Start the process without waiting for it. A second start keeps the ports."""
        command = [sys.executable, "-m", "yeonri", "serve", f"--port={self.port}", f"--http-port={self.http_port}"]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, *self.arguments], stdout=log, stderr=log, env=self._env, start_new_session=True
            )
        return self

    def start(self):
        self.spawn()
        try:
            wait_for(lambda: self.logged("listening") or self.process.poll() is not None, 300)
            if not (found := self.logged("listening")):
                pytest.fail(f"the gateway did not start:\n{self.log}")
        except BaseException:
            self.kill()
            raise
        self.port, self.http_port, self.probe_port = (found[0].get(key) for key in ("port", "http_port", "probe_port"))
        self.address, self.url = f"127.0.0.1:{self.port}", found[0]["page"].rstrip("/")
        return self

    def kill(self):
        """As a crash would, workers included."""
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def logged(self, message):
        """The log's entries with this message."""
        entries = [json.loads(line) for line in self.log.splitlines() if line.startswith("{") and line.endswith("}")]
        return [entry for entry in entries if entry["message"] == message]

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def memory(self):
        return psutil.Process(self.process.pid).memory_info().rss

    @contextlib.contextmanager
    def stub(self, *options):
        """The generated stub, on a connection of its own."""
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.max_receive_message_length", -1), *options]
        with grpc.insecure_channel(self.address, options) as channel:
            yield ParserServiceStub(channel)

    def http(self, path, body=None, headers=None, method=None):
        """A response with its `body`. With a body, which is bytes or anything for JSON, the request is a POST."""
        if self.tls:
            connection = http.client.HTTPSConnection("localhost", self.http_port, timeout=120, context=self.tls)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.http_port, timeout=120)
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body, ensure_ascii=False).encode()
        with contextlib.closing(connection):
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
            return response

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.http("/metrics").body.decode())
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._scratch.cleanup()


@contextlib.contextmanager
def peak_growth(gateway):
    """Gives a function for the most by which the gateway's memory grew during the block, in bytes."""
    sizes, over = [gateway.memory()], threading.Event()

    def watch():
        while not over.wait(0.01):
            sizes.append(gateway.memory())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield lambda: max(sizes) - sizes[0]
    finally:
        over.set()
        watcher.join()


def sentences(count, first=0):
    """Distinct sentences of several lengths, so that an answer in the wrong place shows."""
    who = ["김민수 씨는", "우리 동생이", "삼성전자는", "그 작은 고양이가", "서울에 사는 친구 세 명이"]
    how = ["", "어제 ", "부산역 앞에서 ", "비가 많이 오는데도 아침 일찍 ", "지난해 3월 아무도 모르게 조용히 "]
    what = ["샀다.", "보았습니다.", "팔려고 내놓았어요.", "찾았다고 말했다."]
    return [f"{who[n % 5]} {how[n // 5 % 5]}책 {n}권을 {what[n // 25 % 4]}" for n in range(first, first + count)]


def certificates(folder):
    """An authority in `ca.pem`, and `server` and `client` as `.pem` and `.key`, made with openssl."""
    from support.tools import tool

    def make(name, *arguments):
        command = [tool("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        command += ["-days", "2", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem", *arguments]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    make("ca", "-addext", "keyUsage=keyCertSign")
    for name in ("server", "client"):
        extensions = ["subjectAltName=DNS:localhost,IP:127.0.0.1", "basicConstraints=CA:FALSE"]
        make(name, "-CA", "ca.pem", "-CAkey", "ca.key", *(f for each in extensions for f in ("-addext", each)))
    return folder
