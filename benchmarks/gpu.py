"""From gRPC client to result with the encoder on a GPU, through Triton and in process, as a Markdown table.

    python benchmarks/gpu.py SENTENCES.txt TREEBANK.conllu

SENTENCES.txt has one sentence a line. The treebank checks that the GPU is as accurate as the CPU. The clients, gateway
and Triton share this host's cores. It needs a CUDA build of torch and the extras `triton` and `test`. For a host with
no network, see gpu_pack.py.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))  # the tests' helpers start the servers

import psutil

import yeonri
from support.gateway import Gateway
from support.triton import LAUNCHER, Triton
from yeonri.encoders import open_encoder, parse_device
from yeonri.encoders.triton.model_repository import write_repository
from yeonri.formats.corpora import read_corpus
from yeonri.model import Model
from yeonri.model.threads import usable_cores
from yeonri.training.evaluation import raw_spans, score
from yeonri_client import Client, load

Rows = Iterator[tuple[str, str]]
PATHS = ("library", "triton", "in-process")


def las(parser: Any, treebank: Path) -> float:
    examples = list(read_corpus(treebank))
    return float(score(examples, list(parser.parse_spans(raw_spans(examples), scheme="ud"))).scores["las"])


def las_row(parser: Any, settings: argparse.Namespace) -> tuple[str, str]:
    found = las(parser, settings.treebank)
    return "LAS", f"{found:.2f}, {found - settings.cpu_las:+.2f} from the CPU's"


def outcome(report: dict[str, Any]) -> str:
    """What became of the load. An overloaded gateway holds its senders back, so `unsent` matters as much as errors."""
    unanswered, latencies = report["sent"] - report["answered"], report["latency_ms"]
    parts = [
        f"{report['throughput']:,.0f} a second reached",
        f"{report['unsent']:,} unsent",
        f"{unanswered:,} unanswered",
    ]
    return ", ".join([*parts, *(f"{name} {latencies[name]:,.1f} ms" for name in ("p50", "p99") if latencies[name])])


def cpu_seconds(pid: int) -> float:
    process = psutil.Process(pid)
    return sum(sum(member.cpu_times()[:2]) for member in (process, *process.children(recursive=True)))


def under_load(gateway: Gateway, tritons: list[Triton], sentences: list[str], settings: argparse.Namespace) -> Rows:
    plan = load.Plan(
        target=gateway.address,
        sentences=sentences,
        duration=settings.seconds,
        streams=6 * settings.workers,
        batch=settings.batch,
        in_flight=2,
        processes=settings.clients,
    )
    groups = {"gateway": [gateway.process.pid], "Triton": [triton.pid for triton in tritons]}
    load.run(replace(plan, duration=settings.seconds / 4))  # every worker connects, and every buffer grows
    before = {name: sum(map(cpu_seconds, pids)) for name, pids in groups.items()}
    report = load.run(plan)
    if not report["answered"]:
        sys.exit(f"Nothing was answered: {report['errors']}\n{gateway.log}")
    spent = {name: sum(map(cpu_seconds, pids)) - before[name] for name, pids in groups.items() if pids}
    yield f"As fast as it answers, {settings.batch} a message", outcome(report)
    yield "CPU a sentence", ", ".join(f"{name} {1e6 * spent[name] / report['answered']:,.0f} µs" for name in spent)
    for note, rate in [("Half of that, ", report["throughput"] / 2), *(("", rate) for rate in settings.rates)]:
        report = load.run(replace(plan, rate=rate, batch=settings.latency_batch))
        yield f"{note}{rate:,.0f} a second offered, {settings.latency_batch} a message", outcome(report)
    with Client(gateway.address) as client:
        yield las_row(client, settings)


def served(through_triton: bool, sentences: list[str], settings: argparse.Namespace) -> Rows:
    with ExitStack() as stack:
        tritons, flags = [], ["--device", settings.device]
        if through_triton:
            repository = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            write_repository(Model.open(), repository, device=settings.device, instances=settings.instances)
            tritons = [stack.enter_context(Triton(repository=repository)) for _ in range(settings.tritons)]
            flags = ["--triton", ",".join(triton.address for triton in tritons)]
        gateway = stack.enter_context(Gateway("--workers", settings.workers, "--threads", settings.threads, *flags))
        yield from under_load(gateway, tritons, sentences, settings)


def library(sentences: list[str], settings: argparse.Namespace) -> Rows:
    parser = yeonri.load(device=settings.device, morphemes=False, split="none")
    yield las_row(parser, settings)
    started = time.perf_counter()
    count = sum(map(len, parser.parse_many(sentences)))
    yield "Sentences a second from one process", f"{count / (time.perf_counter() - started):,.0f}"


def device_name(device: str) -> str:
    """Opening the encoder first makes a missing GPU an error before anything is measured."""
    open_encoder(Model.open(), device).close()
    if device == "cpu":
        return "The CPU, with no GPU"
    import torch

    return f"{torch.cuda.get_device_name(device)} as {device}, torch {torch.__version__}"


def arguments() -> argparse.Namespace:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("file", type=Path)
    command.add_argument("treebank", type=Path)
    command.add_argument("--paths", nargs="+", choices=PATHS, default=PATHS)
    command.add_argument("--device", default="cuda:0", help="one GPU, or cpu to rehearse; default: %(default)s")
    command.add_argument("--wheels", type=Path, help="a folder with Triton's wheels, if there is no network")
    cores = usable_cores()
    defaults = {
        "workers": max(cores * 11 // 16, 1),
        "threads": 2,
        "tritons": 1,
        "instances": min(max(cores // 4, 1), 4),
        "clients": max(cores // 8, 1),
        "batch": 256,
        "latency-batch": 64,
    }
    for name, default in defaults.items():
        command.add_argument(f"--{name}", type=int, default=default, help="default: %(default)s")
    command.add_argument("--rates", type=float, nargs="*", default=[], help="to offer, besides half of the fastest")
    command.add_argument("--seconds", type=float, default=8, help="of each load; default: %(default)s")
    return command.parse_args()


def main() -> None:
    settings = arguments()
    try:
        if parse_device(settings.device) == ("cuda", None):
            settings.device = "cuda:0"  # Triton would use every GPU, and the other paths only one
        device = device_name(settings.device)
        sentences = list(dict.fromkeys(filter(str.strip, settings.file.read_text(encoding="utf-8-sig").splitlines())))
        settings.cpu_las = las(yeonri.load(morphemes=False), settings.treebank)
    except (yeonri.YeonriError, OSError) as error:
        sys.exit(str(error))
    install = [*LAUNCHER, "--install-only", *([f"--wheels={settings.wheels}"] if settings.wheels else [])]
    if "triton" in settings.paths and subprocess.run(install, stdout=sys.stderr).returncode:
        sys.exit(1)  # it has said why
    print(f"{device}; {usable_cores()} cores, {settings.workers} workers; {len(sentences):,} sentences.\n")
    print("| Path | Measure | Result |\n| --- | --- | --- |")
    print(f"| library on the CPU | LAS | {settings.cpu_las:.2f} |")
    for path in settings.paths:
        rows = library(sentences, settings) if path == "library" else served(path == "triton", sentences, settings)
        for measure, result in rows:
            print(f"| {path} | {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
