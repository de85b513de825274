import json
import signal
import threading

import pytest
from click.testing import CliRunner

from support.gateway import Gateway, sentences, wait_for
from yeonri.cli import main


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "sentences.txt"
    path.write_text("\r\n\r\n".join(sentences(500)), encoding="utf-8-sig")
    return path


def run(gateway, file, *flags):
    return CliRunner().invoke(main, ["loadtest", str(file), "--server", gateway.address, *map(str, flags)])


def report(gateway, file, *flags):
    result = run(gateway, file, "--no-morphemes", "--json", *flags)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("flags", [[], ["--unary"], ["--processes", 2, "--batch", 7, "--in-flight", 2]])
def test_a_closed_loop_agrees_with_the_gateways_count(gateway, file, flags):
    before = gateway.metric("yeonri_sentences_total")
    result = report(gateway, file, "--streams", 3, "--duration", 1, *flags)
    assert result["sent"] == result["answered"] == gateway.metric("yeonri_sentences_total") - before > 0
    assert result["refused"] == result["failed"] == result["unsent"] == 0
    assert result["throughput"] == pytest.approx(result["answered"] / result["seconds"], rel=0.01)
    assert 0 < result["latency_ms"]["p50"] <= result["latency_ms"]["p99"] <= result["latency_ms"]["max"]


@pytest.mark.parametrize("flags", [[], ["--unary"]])
def test_an_open_loop_keeps_its_schedule_through_a_stall(gateway, file, flags):
    def stall():
        wait_for(lambda: gateway.metric("yeonri_sentences_total") > before)
        gateway.process.send_signal(signal.SIGSTOP)
        threading.Timer(1.5, gateway.process.send_signal, [signal.SIGCONT]).start()

    before = gateway.metric("yeonri_sentences_total")
    threading.Thread(target=stall).start()
    result = report(gateway, file, "--streams", 2, "--duration", 4, "--rate", 50, *flags)
    assert result["answered"] + result["unsent"] == 200
    assert result["latency_ms"]["p90"] > 500, "every message that was due in the stall counts its wait"


def test_overload_shows_as_refusals(gateway, file):
    result = report(gateway, file, "--unary", "--batch", 250, "--rate", 200_000, "--duration", 1)
    assert result["refused"] == result["errors"]["RESOURCE_EXHAUSTED"] > 0
    assert result["answered"] > 0 and result["sent"] == result["answered"] + result["refused"]


def test_a_gateway_that_dies_shows_as_failures(file):
    with Gateway() as gateway:
        threading.Thread(
            target=lambda: wait_for(lambda: gateway.metric("yeonri_sentences_total")) and gateway.kill()
        ).start()
        result = report(gateway, file, "--duration", 3)
    assert result["failed"] > 0 and result["sent"] == result["answered"] + result["failed"]


def test_a_sweep_is_a_table_and_a_plot(gateway, file, tmp_path):
    assert [each["rate"] for each in report(gateway, file, "--rate", "20,40", "--duration", 0.3)] == [20, 40]
    pytest.importorskip("matplotlib")
    result = run(gateway, file, "--rate", "20,40", "--duration", 0.5, "--plot", tmp_path / "sweep.png")
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["rate", "20", "40"]
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"\n", [], "no sentences"),
        ("한글".encode("cp949"), [], "not UTF-8"),
        (b"a", ["--scheme", "penn"], "unknown scheme"),
        (b"a", ["--rate", "fast"], "positive number"),
        (b"a", ["--plot", "sweep.doc"], ".png"),
    ],
)
def test_bad_input_is_named(gateway, file, content, flags, message):
    file.write_bytes(content)
    result = run(gateway, file, *flags)
    assert result.exit_code and message in result.stderr and not result.stdout
