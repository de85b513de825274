"""The gateway's side of Triton, against real servers."""

import contextlib
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import numpy as np
import psutil
import pytest

from support.gateway import certificates, wait_for
from support.tools import ROOT
from support.triton import Triton, free_ports, twin_model
from yeonri.columns import Span
from yeonri.encoders import EncoderUnavailable, open_encoder
from yeonri.encoders.triton import TritonSettings, TritonTls
from yeonri.encoders.triton import replica as triton_replica
from yeonri.encoders.triton.model_repository import write_repository
from yeonri.errors import InputError
from yeonri.model import Model
from yeonri.options import MAX_WORDS, Options
from yeonri.pipeline import Pipeline

pytest.importorskip("tritonclient")

OPTIONS = Options(morphemes=False)
TEXTS = [
    "비가 온다.",
    "이순신은 1598년 노량에서 전사했다.",
    "네",
    "어제 서울역에서 만난 친구가 부산으로 가는 기차를 놓쳤다고 말했다.",
    "배송이 빨라서 좋았어요 ㅋㅋ 😀",
]
CALLS = "nv_inference_request_success"


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(Model.open())


@pytest.fixture(scope="module")
def features(pipeline):
    return pipeline.prepare([Span(text) for text in TEXTS], OPTIONS).batches[0]


@pytest.fixture(scope="module")
def local(pipeline):
    return open_encoder(pipeline.model)


@pytest.fixture(scope="module")
def is_right(local):
    def check(features, scores):
        [expected] = local.encode([features])
        return scores.tables.keys() == expected.tables.keys() and all(
            np.array_equal(scores.tables[name], table) and np.array_equal(scores.offsets[name], expected.offsets[name])
            for name, table in expected.tables.items()
        )

    return check


@pytest.fixture(scope="module")
def triton():
    with Triton(repository=ROOT / "model_repository") as server:
        yield server


@pytest.fixture
def pool():
    with ThreadPoolExecutor(16) as threads:
        yield threads


@contextlib.contextmanager
def connected(*targets, model=None, tls=None, timeout=3600):
    errors = []
    with contextlib.closing(
        open_encoder(Model.open(model), TritonSettings(targets, timeout, tls, errors.append))
    ) as encoder:
        encoder.errors = errors
        yield encoder


def encode(encoder, features, seconds=120):
    [scores] = encoder.encode([features], time.monotonic() + seconds)
    return scores


def until_used(server, encoder, features):
    """Send batches until the server has answered more of them than the one handshake explains."""
    before = server.metric(CALLS)
    wait_for(lambda: encoder.encode([features] * 4) and server.metric(CALLS) >= before + 5)


def mapped_files(server):
    return {region.path for child in psutil.Process(server.pid).children() for region in child.memory_maps()}


def repository_with(folder, code):
    """The bundled model's repository, with `code` added to its model.py."""
    path = write_repository(Model.open(), folder, instances=1) / "1" / "model.py"
    path.write_text(f"{path.read_text()}\n{code}")
    return folder


def test_results_equal_those_in_process(triton, pipeline, local):
    spans = [Span(text) for text in [*TEXTS, " ", "가 " * MAX_WORDS]]
    with connected(triton.address) as encoder:
        assert encoder.ready
        for scheme in pipeline.model.manifest.schemes:
            options = Options(scheme.name, morphemes=False)
            prepared = pipeline.prepare(spans, options)
            scores = encode(encoder, prepared.batches[0])
            assert pipeline.decode(prepared, [scores]) == pipeline.run(spans, options, local)
        assert encoder.errors == []


def test_calls_are_batched_and_each_gets_its_own_rows(triton, features, is_right, pool):
    random = np.random.default_rng(0)
    batches = [features.take(random.integers(len(features), size=random.integers(1, 30))) for _ in range(60)]
    calls, runs = triton.metric(CALLS), triton.metric("nv_inference_exec_count")
    with connected(triton.address) as encoder:
        assert all(map(is_right, batches, pool.map(lambda batch: encode(encoder, batch), batches)))
        wait_for(lambda: triton.metric(CALLS) - calls > len(batches))
    assert triton.metric("nv_inference_exec_count") - runs < len(batches)


def test_a_reply_may_be_far_over_grpcs_default_limit(triton, features, is_right):
    batch = features.take(np.full(1500, len(features) - 1))
    with connected(triton.address) as encoder:
        scores = encode(encoder, batch)
    assert sum(table.nbytes for table in scores.tables.values()) > 2**22 and is_right(batch, scores)


def test_a_bad_call_fails_alone(triton, features, is_right, pool):
    bad = type(features)(
        {name: np.full_like(table, 2**30) for name, table in features.tables.items()}, features.offsets
    )
    with connected(triton.address) as encoder:
        calls = [pool.submit(encode, encoder, batch) for batch in [features] * 6 + [bad, features]]
        assert isinstance(calls.pop(6).exception(), EncoderUnavailable)
        assert all(is_right(features, call.result()) for call in calls)
        assert encoder.ready and encoder.errors == ["failed"] * 3


def test_the_served_model_loads_neither_numba_nor_kiwi(triton):
    mapped = mapped_files(triton)
    assert any("onnxruntime" in path for path in mapped)
    assert not [path for path in mapped if any(name in path for name in ("numba", "kiwi", "torch"))]


def test_without_triton_it_is_unready_and_gives_up_at_the_deadline(pipeline, features, pool):
    [port] = free_ports(1)
    with connected(f"127.0.0.1:{port}") as encoder:
        assert not encoder.ready
        empty = pipeline.prepare([Span(" ")], OPTIONS)
        assert pipeline.decode(empty, encoder.encode(empty.batches)).errors
        deadline = time.monotonic() + 0.5
        with pytest.raises(EncoderUnavailable, match=f"127.0.0.1:{port}"):
            encoder.encode([features], deadline)
        assert time.monotonic() >= deadline and encoder.errors == ["unavailable"]
        waiting = pool.submit(encode, encoder, features, 3600)
        wait_for(waiting.running)
    with pytest.raises(EncoderUnavailable):
        waiting.result(60)
    wait_for(lambda: "triton" not in [thread.name for thread in threading.enumerate()])


def test_the_timeout_ends_a_call_whose_deadline_is_far_off(features):
    with connected(f"127.0.0.1:{free_ports(1)[0]}", timeout=0.2) as encoder, pytest.raises(EncoderUnavailable):
        encoder.encode([features], float("inf"))


def test_closing_ends_the_calls_in_flight(features, pool):
    with Triton() as server:
        with connected(server.address) as encoder:
            server.signal(signal.SIGSTOP)
            call = pool.submit(encode, encoder, features, 3600)
            wait_for(encoder._load.total)
        assert isinstance(call.exception(20), EncoderUnavailable) and not encoder.ready


def test_tritons_spans_join_the_callers_trace(features):
    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    received, trace_id = [], "4bf92f3577b34da6a3ce929d0e0e4736"
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        settings = ["mode=opentelemetry", "level=TIMESTAMPS", "rate=0", "opentelemetry,bsp_schedule_delay=100"]
        settings.append(f"opentelemetry,url=http://127.0.0.1:{collector.server_port}/v1/traces")
        with (
            Triton(arguments=[f"--trace-config={each}" for each in settings]) as server,
            connected(server.address) as encoder,
        ):
            encoder.encode([features], trace={"traceparent": f"00-{trace_id}-00f067aa0ba902b7-01"})
            wait_for(lambda: any(trace_id.encode() in body or bytes.fromhex(trace_id) in body for body in received), 30)
        collector.shutdown()


def test_batches_wait_out_a_restart(features, is_right, pool):
    with Triton() as server, connected(server.address) as encoder:
        server.signal(signal.SIGSTOP)
        batches = [pool.submit(encode, encoder, features, 300) for _ in range(8)]
        time.sleep(0.2)
        server.kill()
        wait_for(lambda: not encoder.ready)
        server.start()
        assert all(is_right(features, batch.result()) for batch in batches)
        assert encoder.ready and "unavailable" in encoder.errors


def test_a_frozen_replica_loses_its_calls_to_another(triton, features, is_right, pool, monkeypatch):
    monkeypatch.setattr(triton_replica, "CALL_SECONDS", 3600)
    with Triton() as frozen, connected(frozen.address, triton.address) as encoder:
        until_used(frozen, encoder, features)
        until_used(triton, encoder, features)
        frozen.signal(signal.SIGSTOP)
        results = list(pool.map(lambda batch: encode(encoder, batch), [features] * 8))
        assert all(is_right(features, scores) for scores in results) and "timeout" in encoder.errors
        frozen.restart()  # thawing it would sometimes crash its Python backend
        until_used(frozen, encoder, features)


def test_replicas_follow_dns(triton, features, monkeypatch):
    hosts, resolve = [], socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        if host == "triton.test" and not hosts:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        names = hosts if host == "triton.test" else [host]
        return [entry for name in names for entry in resolve(name, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr("yeonri.encoders.triton.client.RESOLVE_SECONDS", 0.05)
    with Triton(host="127.0.0.2", port=triton.port) as second, connected(f"triton.test:{triton.port}") as encoder:
        assert not encoder.ready and encoder.errors == ["dns"]
        hosts.append(triton.host)
        until_used(triton, encoder, features)
        hosts.append(second.host)
        until_used(second, encoder, features)

        hosts.remove(triton.host)
        wait_for(lambda: triton.address not in encoder._replicas)
        hosts.clear()  # DNS fails: the last answer stands
        wait_for(lambda: encoder.errors == ["dns", "dns"])
        calls = triton.metric(CALLS)
        until_used(second, encoder, features)
        assert triton.metric(CALLS) == calls


def test_another_model_is_never_used(triton, features, tmp_path):
    with connected(triton.address, model=twin_model(tmp_path / "twin")) as encoder:
        assert not encoder.ready and encoder.errors == ["wrong_model"]
        with pytest.raises(EncoderUnavailable, match="another model"):
            encode(encoder, features, 0.5)


def test_a_model_swapped_between_checks_is_caught_by_the_call(features, tmp_path, monkeypatch):
    with Triton() as server, connected(server.address) as encoder:
        [replica] = encoder._replicas.values()
        monkeypatch.setattr(replica, "check", lambda: None)
        time.sleep(0.1)
        server.export(twin_model(tmp_path / "twin"))
        server.restart()
        grpc.channel_ready_future(replica._channel).result(60)
        assert encoder.ready
        with pytest.raises(EncoderUnavailable, match="another model"):
            encode(encoder, features, 3)
        assert not encoder.ready and encoder.errors == ["wrong_model"]


def test_each_gateway_pins_its_own_version(features, is_right, tmp_path):
    twin = twin_model(tmp_path / "twin")
    old, new = write_repository(Model.open(), tmp_path / "a", instances=1), tmp_path / "b"
    shutil.move(write_repository(Model.open(twin), new) / "1", old / "2")
    with Triton(repository=old.parent) as server:
        for model, version in ((None, 1), (twin, 2)):
            with connected(server.address, model=model) as encoder:
                assert is_right(features, encode(encoder, features))
                assert [replica.version for replica in encoder._replicas.values()] == [str(version)]
                assert encoder.errors == []


def test_the_cuda_encoders_code_runs_in_tritons_python(features, local, tmp_path):
    """On the CPU, but with that Python's NumPy 1.26 and through its tensors."""
    pytest.importorskip("torch")
    code = """
from yeonri.encoders import triton_backend
from yeonri.encoders.cuda import CudaEncoder, load_network
triton_backend.open_encoder = lambda model, device: CudaEncoder(load_network(model), model.manifest)
"""
    with Triton(repository=repository_with(tmp_path, code)) as server:
        with connected(server.address) as encoder:
            scores = encode(encoder, features)
        assert not [path for path in mapped_files(server) if "numba" in path or "kiwi" in path]
    [expected] = local.encode([features])
    assert np.corrcoef(scores.tables["features"].ravel(), expected.tables["features"].ravel())[0, 1] > 0.98


def test_a_short_reply_is_refused(features, tmp_path):
    code = """
respond = TritonPythonModel._response
TritonPythonModel._response = lambda self, scores: respond(self, scores.cut(0, max(len(scores) - 1, 0)))
"""
    with Triton(repository=repository_with(tmp_path, code)) as server, connected(server.address) as encoder:
        with pytest.raises(EncoderUnavailable, match="bytes instead of"):
            encode(encoder, features, 3)
        assert "bad_reply" in encoder.errors


def test_a_server_whose_encoder_breaks_for_good_stops(triton, features, is_right, tmp_path):
    code = """
from yeonri.encoders.onnx import OnnxEncoder
encode = OnnxEncoder.encode

def encode_once(self, batches):
    OnnxEncoder.encode = None
    return encode(self, batches)

OnnxEncoder.encode = encode_once
"""
    repository = repository_with(tmp_path, code)
    with Triton(repository=repository) as server, connected(server.address, triton.address) as encoder:
        wait_for(lambda: not (is_right(features, encode(encoder, features)) and server.running))
        assert not server.running and is_right(features, encode(encoder, features))


def test_mutual_tls(features, is_right, tmp_path, monkeypatch):
    ca, client = certificates(tmp_path) / "ca.pem", (tmp_path / "client.pem", tmp_path / "client.key")
    arguments = [f"--grpc-server-cert={tmp_path / 'server.pem'}", f"--grpc-server-key={tmp_path / 'server.key'}"]
    arguments += ["--grpc-use-ssl=true", "--grpc-use-ssl-mutual=true", f"--grpc-root-cert={ca}"]
    resolve = socket.getaddrinfo  # the certificate holds the name localhost, and not this address
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **options: resolve("127.0.0.2", *rest, **options))
    with Triton(host="127.0.0.2", arguments=arguments) as server:
        target, mutual = f"localhost:{server.port}", TritonTls(ca, *client)
        with connected(target, tls=mutual) as encoder:
            assert is_right(features, encode(encoder, features))
        refused = [
            (target, None),
            (target, TritonTls(ca)),
            (target, TritonTls(None, *client)),
            (server.address, mutual),
        ]
        for address, tls in refused:
            with connected(address, tls=tls) as encoder:
                assert not encoder.ready


@pytest.mark.parametrize("target", ["", "triton", ":8001", "a:b", "a:99999", "http://a:8001", "a:8001/v2", "a..b:1"])
def test_a_bad_address_is_named(target):
    with pytest.raises(InputError, match="HOST:PORT"):
        open_encoder(Model.open(), TritonSettings([target]))


def test_bad_tls_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.pem"):
        open_encoder(Model.open(), TritonSettings(["127.0.0.1:1"], tls=TritonTls(tmp_path / "absent.pem")))
    with pytest.raises(InputError, match="its key"):
        open_encoder(Model.open(), TritonSettings(["127.0.0.1:1"], tls=TritonTls(None, tmp_path / "cert.pem")))
