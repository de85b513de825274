"""How fast the gateway is, beside the library and spaCy. See service.py."""

import json
import statistics
import subprocess
import time
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

import psutil

import yeonri
from support.gateway import Gateway
from support.triton import Triton
from yeonri.columns import Span
from yeonri.v1 import parser_pb2 as pb
from yeonri_client import Client

Rows = Iterator[tuple[str, str]]
WARM_UP = 200
ROUNDS = 3
TRITON_ROWS: dict[str, dict[str, object]] = {
    "trees and entities": {"morphemes": False},
    "trees and entities, `ud`": {"morphemes": False, "scheme": "ud"},
    "every layer with `fast`": {},
}

SPACY = """
import json, statistics, sys, time, spacy
nlp, times = spacy.load("ko_core_news_lg"), []
for text in json.load(sys.stdin):
    started = time.perf_counter()
    nlp(text)
    times.append(time.perf_counter() - started)
print(1000 * statistics.median(times[200:]))
"""


def latency(sentences: list[str], settings: Namespace) -> Rows:
    """One sentence at a time on an idle gateway, without morphemes."""
    texts, spacy = sentences[: WARM_UP + 2000], None
    if settings.spacy_python:
        spacy = float(subprocess.check_output([settings.spacy_python, "-c", SPACY], input=json.dumps(texts), text=True))
        yield "One sentence, spaCy in process", f"p50 {spacy:.2f} ms"

    def timed(call: Callable[[str], object]) -> str:
        times = []
        for text in texts:
            started = time.perf_counter()
            call(text)
            times.append(1000 * (time.perf_counter() - started))
        cuts = statistics.quantiles(times[WARM_UP:], n=100)
        return f"p50 {cuts[49]:.2f} ms, p99 {cuts[98]:.2f} ms" + (f", {spacy / cuts[49]:.1f}x spaCy" if spacy else "")

    parser = yeonri.load(threads=1, morphemes=False, split="none")
    yield "One sentence, library", timed(parser.parse)
    with Gateway() as gateway, Client(gateway.address) as client, gateway.stub() as stub:
        yield "One sentence, `Client.parse`", timed(lambda text: client.parse(text, split="none"))
        requests: SimpleQueue[pb.ParseRequest | None] = SimpleQueue()
        replies = stub.ParseStream(iter(requests.get, None))

        def exchange(text: str) -> object:
            requests.put(pb.ParseRequest(sentences=[text]))
            return next(replies)

        yield "One sentence, gRPC stream", timed(exchange)
        requests.put(None)
        yield "One sentence, HTTP, a new connection each", timed(lambda text: gateway.http("/v1/parse", {"text": text}))


def throughput(sentences: list[str], _: Namespace) -> Rows:
    """Sentences per CPU second. The two take turns, so that a change in the machine's mood touches both."""
    spans = [Span(text) for text in sentences[:10_000]]
    parser = yeonri.load(threads=1, morphemes=False)
    with Gateway() as gateway, Client(gateway.address) as client:
        pairs = [
            (_cpu_each(psutil.Process(), parser, spans), _cpu_each(psutil.Process(gateway.process.pid), client, spans))
            for _ in range(ROUNDS)
        ]
    library, served = (1e6 / statistics.median(column) for column in zip(*pairs, strict=True))
    result = f"{served:,.0f} against the library's {library:,.0f}: {served / library:.0%}"
    yield "Batched gRPC, sentences per CPU second of the server", result


def gateway_cpu(sentences: list[str], _: Namespace) -> Rows:
    spans = [Span(text) for text in sentences[:10_000]]
    title = "Gateway CPU a sentence with the encoder in Triton"
    with Triton() as triton:
        flags = "--triton", triton.address, "--analyser", "fast"
        with Gateway(*flags, morphemes=True) as gateway, Client(gateway.address) as client:
            server = psutil.Process(gateway.process.pid)
            for name, overrides in TRITON_ROWS.items():
                spent = statistics.median(_cpu_each(server, client, spans, **overrides) for _ in range(ROUNDS))
                yield f"{title}: {name}", f"{spent:.0f} µs"
            yield "The client's CPU a sentence: every layer", f"{_cpu_each(psutil.Process(), client, spans):.0f} µs"


def _cpu_each(process: psutil.Process, parser: Any, spans: list[Span], **overrides: object) -> float:
    """The microseconds that `process` spends on a sentence."""
    before = sum(process.cpu_times()[:2])
    deque(parser.parse_spans(spans, **overrides), maxlen=0)
    return float(1e6 * (sum(process.cpu_times()[:2]) - before) / len(spans))
