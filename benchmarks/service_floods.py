"""What floods of large messages and of calls cost the gateway, and its other callers. See service.py."""

import asyncio
import statistics
import threading
import time
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, repeat

import grpc
from service_speed import Rows
from service_stress import MEGABYTE

from support.gateway import Gateway, peak_growth
from yeonri.v1 import parser_pb2 as pb
from yeonri_client import Client

HOLD_SECONDS = 6


def beside_documents(sentences: list[str], _: Namespace) -> Rows:
    document, text, done = _text(sentences, 120_000), _text(sentences, 3000), threading.Event()
    with Gateway(morphemes=True) as gateway, Client(gateway.address) as client, ThreadPoolExecutor() as pool:
        results = client.parse_many(repeat(document))
        next(results)
        pool.submit(any, (done.is_set() for _ in results))
        answered, times = 0, []
        for _round in range(20):
            started = time.perf_counter()
            answered += gateway.http("/v1/parse", {"text": text}).status == 200
            times.append(1000 * (time.perf_counter() - started))
        done.set()
    title = "20 HTTP calls of 3,000 characters, beside a stream of 120,000-character documents"
    yield title, f"{answered} answered, p50 {statistics.median(times):,.0f} ms"


def large_messages(sentences: list[str], _: Namespace) -> Rows:
    """The streams are held open for a few seconds: parsing all that they send would take many minutes."""
    words = pb.ParseRequest(words=[pb.Words(forms=["가"] * 10)] * 80_000).SerializeToString()
    document = pb.ParseRequest(documents=[_text(sentences, 3_300_000).encode()[:3_300_000].decode(errors="ignore")])
    cases = [
        ("40 streams, each with 4 MB of `words`", 40, words, False),
        ("200 streams, each with a 3.3 MB document", 200, document.SerializeToString(), False),
        ("200 idle streams that then all send it at once", 200, document.SerializeToString(), True),
    ]
    for title, count, data, idle_first in cases:
        with Gateway() as gateway:
            with peak_growth(gateway) as growth:
                asyncio.run(_hold(gateway.address, count, data, idle_first))
            dropped = gateway.metric("yeonri_dropped_connections_total")
            refused = gateway.metric("yeonri_requests_total", outcome="overloaded")
        yield title, f"{growth() / MEGABYTE:,.0f} MB more; {refused:.0f} refused, {dropped:.0f} connections dropped"


def burst(sentences: list[str], _: Namespace) -> Rows:
    requests = [pb.ParseRequest(sentences=[text]) for text in islice(cycle(sentences), 10_000)]
    with Gateway() as gateway, gateway.stub() as stub, peak_growth(gateway) as growth:
        codes = Counter(call.code().name for call in [stub.Parse.future(request) for request in requests])
    outcomes = ", ".join(f"{count:,} `{name}`" for name, count in codes.most_common())
    yield "10,000 unary calls at once", f"{outcomes}; {growth() / MEGABYTE:,.0f} MB more"


async def _hold(address: str, count: int, data: bytes, idle_first: bool) -> None:
    async with grpc.aio.insecure_channel(address) as channel:
        streams = [channel.stream_stream("/yeonri.v1.ParserService/ParseStream")() for _ in range(count)]
        for stream in streams if idle_first else ():
            await stream.write(b"")
            await stream.read()
        writes = asyncio.gather(*(stream.write(data) for stream in streams), return_exceptions=True)
        await asyncio.sleep(HOLD_SECONDS)
    await writes


def _text(sentences: list[str], characters: int) -> str:
    mean = statistics.fmean(map(len, sentences))
    return "\n".join(islice(cycle(sentences), round(2 * characters / mean) + 1))[:characters]
