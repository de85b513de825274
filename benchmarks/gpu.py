"""From gRPC client to result with the encoder on a GPU, through Triton and in process, as a Markdown table.

    python benchmarks/gpu.py SENTENCES.txt TREEBANK.conllu

SENTENCES.txt has one sentence a line. The treebank checks that the GPU is as accurate as the CPU. The defaults suit
16 cores, which the clients, gateway and Triton share. It needs a CUDA build of torch and the extras `triton`, `dev`.
"""

import argparse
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
from support.triton import Triton
from yeonri.encoders.triton.model_repository import write_repository
from yeonri.formats.corpora import read_corpus
from yeonri.model import Model
from yeonri.training.evaluation import raw_spans, score
from yeonri_client import Client, load

Rows = Iterator[tuple[str, str]]


def las(parser: Any, treebank: Path) -> float:
    examples = list(read_corpus(treebank))
    return float(score(examples, list(parser.parse_spans(raw_spans(examples), scheme="ud"))).scores["las"])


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
    before = {name: sum(map(cpu_seconds, pids)) for name, pids in groups.items()}
    report = load.run(plan)
    spent = {name: (sum(map(cpu_seconds, pids)) - before[name]) / report["answered"] for name, pids in groups.items()}
    yield "Sentences a second", f"{report['throughput']:,.0f}, {report['sent'] - report['answered']} unanswered"
    yield "CPU a sentence", ", ".join(f"{name} {1e6 * own:.0f} µs" for name, own in spent.items() if own)
    for rate in settings.rates:
        report = load.run(replace(plan, rate=rate, batch=settings.latency_batch))
        latency = ", ".join(f"{name} {report['latency_ms'][name]:.1f} ms" for name in ("p50", "p99"))
        title = f"{rate:,.0f} a second offered, {settings.latency_batch} a message"
        yield title, f"{latency}, {report['sent'] - report['answered']} unanswered"
    with Client(gateway.address) as client:
        yield "LAS", f"{las(client, settings.treebank):.2f}"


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
    yield "LAS on the CPU", f"{las(yeonri.load(morphemes=False), settings.treebank):.2f}"
    parser = yeonri.load(device=settings.device, morphemes=False, split="none")
    yield "LAS", f"{las(parser, settings.treebank):.2f}"
    started = time.perf_counter()
    count = sum(map(len, parser.parse_many(sentences)))
    yield "Sentences a second from one process", f"{count / (time.perf_counter() - started):,.0f}"


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("file", type=Path)
    command.add_argument("treebank", type=Path)
    command.add_argument("--paths", nargs="+", default=["library", "triton", "in-process"])
    command.add_argument("--device", default="cuda")
    defaults = {
        "workers": 11,
        "threads": 2,
        "tritons": 1,
        "instances": 4,
        "clients": 2,
        "batch": 256,
        "latency-batch": 64,
    }
    for name, default in defaults.items():
        command.add_argument(f"--{name}", type=int, default=default, help="default: %(default)s")
    command.add_argument("--rates", type=float, nargs="*", default=[25_000, 50_000])
    command.add_argument("--seconds", type=float, default=8)
    settings = command.parse_args()
    sentences = list(dict.fromkeys(filter(None, settings.file.read_text(encoding="utf-8-sig").splitlines())))
    print("| Path | Measure | Result |\n| --- | --- | --- |")
    for path in settings.paths:
        rows = library(sentences, settings) if path == "library" else served(path == "triton", sentences, settings)
        for measure, result in rows:
            print(f"| {path} | {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
