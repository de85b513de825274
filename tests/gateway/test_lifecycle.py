"""Starting, stopping, and several workers."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from queue import SimpleQueue

import grpc
import psutil
import pytest
from click.testing import CliRunner
from grpc_health.v1 import health_pb2, health_pb2_grpc

import yeonri
from support.gateway import Gateway, sentences, wait_for
from support.tools import ROOT
from yeonri import InputError
from yeonri.cli import main
from yeonri.cli.loadtest import loadtest
from yeonri.cli.serve import serve
from yeonri.v1 import parser_pb2 as pb
from yeonri_client import Client


def refusal(*flags, env=None):
    command = [sys.executable, "-m", "yeonri", "serve", "--port=0", "--http-port=0", "--no-morphemes", *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=os.environ | (env or {}))
    assert done.returncode and "Traceback" not in done.stderr
    return done.stderr


def test_every_flag_is_a_variable():
    for option in serve.params:
        assert option.envvar == "YEONRI_" + option.opts[0][2:].upper().replace("-", "_")


@pytest.mark.parametrize(
    ("flags", "env", "message"),
    [
        (["--tls-cert", __file__], {}, "both --tls-cert and --tls-key"),
        (["--tls-client-ca", __file__], {}, "both --tls-cert and --tls-key"),
        (["--api-key-file", os.devnull], {}, "empty"),
        (["--api-key", ""], {}, "empty"),
        ([], {"YEONRI_API_KEY": ""}, "empty"),
        (["--api-key", "열쇠"], {}, "ASCII"),
        (["--api-key", "a", "--no-api-key"], {}, "choose one"),
        (["--buffer-bytes", "1000"], {}, "eight times"),
        ([], {"YEONRI_WORKERS": "0"}, "--workers"),
    ],
)
def test_unsafe_settings_are_refused(flags, env, message):
    result = CliRunner().invoke(main, ["serve", *flags], env=env)
    assert result.exit_code == 2 and message in result.output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", Path(__file__).parent], "not a model folder"),
        (["--tls-cert", __file__, "--tls-key", __file__], "PEM"),
        (["--device", "abacus", "--workers", 2], "unknown device"),
        (["--triton", "nonsense"], "HOST:PORT"),
        (["--host", "0.0.0.0"], "--no-api-key"),
    ],
)
def test_a_start_that_cannot_work_says_why(flags, message):
    assert message in refusal(*flags)


def test_a_second_gateway_never_shares_a_port(gateway):
    assert "already in use" in refusal("--port", gateway.port, "--workers", 2)


def test_it_listens_on_loopback_alone(gateway):
    listening = [each for each in psutil.Process(gateway.process.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip.removeprefix("::ffff:") for each in listening} == {"127.0.0.1"}


def test_without_morphemes_kiwi_is_never_loaded():
    with Gateway(env={"YEONRI_NO_MORPHEMES": "1"}, morphemes=True) as gateway, Client(gateway.address) as client:
        assert client.parse("밥 먹었어 나는 아직 안 먹었어 같이 먹을래", entities=False)[0].words[0].morphemes == ()
        with pytest.raises(InputError, match="--no-morphemes"):
            client.parse("밥", morphemes=True)
        assert not any("kiwi" in region.path for region in psutil.Process(gateway.process.pid).memory_maps())


def test_the_fast_analyser_and_a_dictionary_reach_the_clients(tmp_path):
    (dictionary := tmp_path / "words.tsv").write_text("연리지법\tNNP\n", encoding="utf-8")
    parser, texts = yeonri.load(analyser="fast", user_dictionary=dictionary), ["연리지법이 통과됐어 가격이싸고 좋다"]
    flags = "--analyser", "fast", "--user-dictionary", dictionary
    with Gateway(*flags, morphemes=True) as gateway, Client(gateway.address) as client:
        assert list(client.parse_many(texts + sentences(300))) == list(parser.parse_many(texts + sentences(300)))
        model = client.describe()
        assert (model.analyser, model.dictionary_hash) == ("fast", parser.pipeline.dictionary.digest)
        assert not any("kiwi" in region.path for region in psutil.Process(gateway.process.pid).memory_maps())


def test_a_signal_during_warm_up_ends_it_cleanly():
    gateway = Gateway("--workers", 2, morphemes=True).spawn()
    try:
        wait_for(lambda: gateway.logged("warming up"))
        gateway.process.terminate()
        assert gateway.process.wait(120) == 0 and "Traceback" not in gateway.log
    finally:
        gateway.__exit__()


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_what_was_accepted(workers):
    flags = "--workers", workers, "--drain-delay", 2, "--drain-timeout", 200, "--probe-port", 0
    with Gateway(*flags) as gateway, gateway.stub() as stub:
        probe = health_pb2_grpc.HealthStub(grpc.insecure_channel(f"127.0.0.1:{gateway.probe_port}"))
        requests = SimpleQueue()
        requests.put(pb.ParseRequest(sentences=sentences(20_000)))
        call = stub.Parse.future(pb.ParseRequest(sentences=sentences(20_000)))
        wait_for(lambda: gateway.metric("yeonri_queue_characters"))
        stream = stub.ParseStream(iter(requests.get, None))
        wait_for(lambda: gateway.metric("yeonri_open_streams"))

        gateway.process.terminate()
        wait_for(lambda: len(gateway.logged("draining")) == workers)
        assert (gateway.http("/readyz").status, gateway.http("/healthz").status) == (503, 200)
        statuses = [probe.Check(health_pb2.HealthCheckRequest(service=name)).status for name in ("", "liveness")]
        assert statuses == [health_pb2.HealthCheckResponse.NOT_SERVING, health_pb2.HealthCheckResponse.SERVING]

        assert len(call.result().word_counts) == len(next(stream).word_counts) == 20_000
        assert stream.code() == grpc.StatusCode.UNAVAILABLE and "shutting down" in stream.details()
        assert gateway.process.wait(120) == 0
        requests.put(None)


def test_a_stuck_client_cannot_hold_up_the_exit():
    with Gateway("--drain-timeout", 1) as gateway, gateway.stub(("grpc.http2.bdp_probe", 0)) as stub:
        call = stub.ParseStream(iter([pb.ParseRequest(sentences=sentences(2000))] * 100))
        wait_for(lambda: gateway.metric("yeonri_requests_total", outcome="ok") >= 1)
        gateway.process.send_signal(signal.SIGINT)
        assert gateway.process.wait(120) == 0 and gateway.logged("out of time to drain: cancelling the rest")
        assert "Traceback" not in gateway.log and '"error"' not in gateway.log
        call.cancel()


def test_workers_share_the_load_and_a_dead_one_is_replaced():
    with Gateway("--workers", 2, morphemes=True) as gateway, Client(gateway.address, connections=24) as client:
        workers = gateway.workers()
        assert len(list(client.parse_many(sentences(20_000), split="none", morphemes=False))) == 20_000
        for worker in workers:
            assert any(each.status == "ESTABLISHED" for each in worker.net_connections())
        spent = [worker.cpu_times().user for worker in workers]
        assert min(spent) > sum(spent) / 10
        assert gateway.metric("yeonri_sentences_total") == 20_000
        assert gateway.metric("yeonri_ready_workers") == 2

        workers[0].kill()
        wait_for(lambda: gateway.logged("a worker died: replacing it"))
        wait_for(lambda: gateway.metric("yeonri_ready_workers") == 2)
        assert gateway.metric("yeonri_worker_restarts_total") == 1
        assert gateway.metric("yeonri_sentences_total") == 20_000
        assert all(client.parse(text)[0].words[0].morphemes for text in sentences(30))

        survivors = gateway.workers()
        gateway.process.kill()
        wait_for(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in survivors))
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", gateway.port))


def test_a_stopped_worker_is_replaced_and_its_callers_are_answered():
    with Gateway("--workers", 2, "--worker-timeout", 4) as gateway, Client(gateway.address, connections=8) as client:
        client.parse("먼저 답한다.")
        stopped, healthy = gateway.workers()
        stopped.suspend()
        assert len(list(client.parse_many(sentences(3000)))) == 3000
        wait_for(lambda: gateway.logged("a worker died: replacing it"))
        assert gateway.logged("a worker does not answer: killing it")[0]["worker"] == stopped.pid
        wait_for(lambda: gateway.metric("yeonri_ready_workers") == 2)
        assert healthy in gateway.workers() and stopped not in gateway.workers()


def test_the_manual_names_every_flag_and_metric(gateway):
    manual = (ROOT / "docs" / "operations.md").read_text(encoding="utf-8")
    flags = {option.opts[0] for option in serve.params + loadtest.params} - {"file", "--server"}
    assert {flag for flag in flags if f"`{flag}`" not in manual} == set()
    served = set(re.findall(r"^# TYPE (yeonri_\w+)", gateway.http("/metrics").body.decode(), re.M))
    assert {name for name in served if not name.endswith("_created")} == set(re.findall(r"`(yeonri_\w+)`", manual))
