"""How the gateway holds up under faults, overload and long runs. See service.py."""

import threading
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

from service_speed import Rows

import yeonri
from support.gateway import Gateway
from support.triton import Triton
from yeonri.columns import Span
from yeonri_client import Client, load

MEGABYTE = 1e6


def fairness(sentences: list[str], _: Namespace) -> Rows:
    with Gateway() as gateway, ThreadPoolExecutor() as pool:
        plan = load.Plan(target=gateway.address, sentences=sentences[:20_000], duration=6)
        bulk = pool.submit(load.run, replace(plan, streams=4, batch=300, in_flight=8, processes=2, duration=9))
        time.sleep(2)
        report = load.run(replace(plan, rate=50))
        result = f"{_latency(report)}, while they parse {bulk.result()['throughput']:,.0f} sentences a second"
        yield "One sentence, beside four bulk streams", result


def faults(sentences: list[str], _: Namespace) -> Rows:
    spans = [Span(text) for text in sentences[:10_000]]
    expected = list(yeonri.load(morphemes=False).parse_spans(spans))

    def survive(target: str, fault: Callable[[], object]) -> str:
        """Sentences flow from before the fault until after the restart."""
        restarted, sent = threading.Event(), []

        def inputs() -> Iterator[Span]:
            for number, span in enumerate(cycle(spans)):
                if restarted.is_set() and number % len(spans) == 0:
                    return
                sent.append(span)
                yield span

        received = wrong = 0
        with Client(target) as client, ThreadPoolExecutor() as pool:
            for sentence, right in zip(client.parse_spans(inputs()), cycle(expected), strict=False):
                received, wrong = received + 1, wrong + (sentence != right)
                if received == len(spans) // 4:
                    (done := pool.submit(fault)).add_done_callback(lambda _: restarted.set())
            done.result()
        return f"{len(sent):,} sent, {received:,} answered, {wrong} wrong"

    def restart(gateway: Gateway) -> None:
        gateway.kill()
        gateway.start()

    with Gateway("--workers", 2) as gateway:
        yield "Kill a worker under load", survive(gateway.address, lambda: gateway.workers()[0].kill())
    with Gateway("--workers", 2, "--worker-timeout", 3) as gateway:
        yield "Stop a worker with SIGSTOP", survive(gateway.address, lambda: gateway.workers()[0].suspend())
    with Gateway() as one, Gateway() as other:
        yield "Kill and restart one of two gateways", survive(f"{one.address},{other.address}", lambda: restart(one))
    with Triton() as triton, Gateway("--triton", triton.address) as gateway:
        yield "Kill and restart Triton", survive(gateway.address, triton.restart)


def overload(sentences: list[str], settings: Namespace) -> Rows:
    """Unary calls of 64 sentences, offered at five times what a closed loop gets."""
    with Gateway() as gateway:
        plan = load.Plan(target=gateway.address, sentences=sentences[:20_000], duration=3, streams=16, unary=True)
        capacity = load.run(replace(plan, batch=64))["throughput"]
        report, memory = _watched(gateway, replace(plan, batch=64, rate=5 * capacity, duration=settings.seconds))
        counts = ", ".join(f"{report[name]:,} {name}" for name in ("answered", "refused", "failed", "unsent"))
        result = f"{counts}; accepted calls {_latency(report)}; {memory}; {_recovery(plan)}"
        yield f"5x overload ({5 * capacity:,.0f} sentences a second) for {settings.seconds:g} s", result


def many_streams(sentences: list[str], settings: Namespace) -> Rows:
    with Gateway() as gateway:
        plan = load.Plan(target=gateway.address, sentences=sentences[:20_000], duration=settings.seconds)
        report, memory = _watched(gateway, replace(plan, streams=1000, batch=8))
        result = f"{report['throughput']:,.0f} sentences a second, {report['failed'] + report['refused']} lost"
        title = f"1,000 busy streams for {settings.seconds:g} s"
        yield title, f"{result}; {_latency(report)}; {memory}; {_recovery(plan)}"


def soak(sentences: list[str], settings: Namespace) -> Rows:
    """A number in each sentence keeps them distinct. Morphemes are on for every tenth run of sentences."""
    spans = (Span(f"{number}번 {text}") for number, text in enumerate(cycle(sentences)))
    step, sizes = settings.soak_sentences // 100, []
    with Gateway(morphemes=True) as gateway, Client(gateway.address) as client:
        for number in range(100):
            scheme, morphemes = ("sejong", "ud")[number // 10 % 2], number % 10 == 0
            assert sum(1 for _ in client.parse_spans(islice(spans, step), scheme=scheme, morphemes=morphemes)) == step
            sizes.append(gateway.memory() / MEGABYTE)
    marks = ", ".join(f"{sizes[percent - 1]:.0f} MB at {percent}%" for percent in (20, 40, 60, 80, 100))
    yield f"{100 * step:,} distinct sentences through one gateway", marks


def _watched(gateway: Gateway, plan: load.Plan) -> tuple[dict[str, Any], str]:
    """A load test's report, and the gateway's peak memory in each quarter of it."""
    sizes = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(load.run, plan)
        while not running.done():
            sizes.append(gateway.memory() / MEGABYTE)
            time.sleep(0.2)
    peaks = [max(sizes[len(sizes) * at // 4 : len(sizes) * (at + 1) // 4]) for at in range(4)]
    return running.result(), f"memory by quarter {', '.join(f'{peak:.0f}' for peak in peaks)} MB"


def _recovery(plan: load.Plan) -> str:
    report = load.run(replace(plan, streams=1, duration=1, unary=True))
    return f"in the next second {report['refused']} refused, {_latency(report)}"


def _latency(report: dict[str, Any]) -> str:
    return ", ".join(f"{name} {report['latency_ms'][name]:,.1f} ms" for name in ("p50", "p99"))
