"""Limits, over real sockets."""

import asyncio
import json
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, repeat

import grpc
import pytest

from support.gateway import Gateway, sentences, wait_for
from yeonri.v1 import parser_pb2 as pb
from yeonri.v1.parser_pb2_grpc import ParserServiceStub
from yeonri_client import Client

PAGE = pb.ParseRequest(sentences=sentences(300))


@pytest.fixture(scope="module")
def small():
    with Gateway("--queue-characters", 30_000, "--max-streams", 1000, "--threads", 1) as gateway:
        yield gateway


@pytest.fixture(autouse=True)
def nothing_is_left_behind(small):
    yield
    wait_for(lambda: small.metric("yeonri_open_streams") == small.metric("yeonri_queue_characters") == 0)
    assert '"error"' not in small.log


def test_a_burst_of_calls_is_partly_refused_and_leaves_no_trace(small):
    with small.stub() as stub:
        codes = Counter(call.code() for call in [stub.Parse.future(PAGE) for _ in range(100)])
        assert set(codes) == {grpc.StatusCode.OK, grpc.StatusCode.RESOURCE_EXHAUSTED}
        assert len(stub.Parse(PAGE).word_counts) == 300


@pytest.mark.parametrize("connections", [1, 10])
def test_ten_thousand_calls_at_once_are_each_answered_or_refused(small, connections):
    with ExitStack() as stack:
        stubs = [stack.enter_context(small.stub()) for _ in range(connections)]
        for stub in stubs:
            stub.Parse(pb.ParseRequest())
        small.process.send_signal(signal.SIGSTOP)
        try:
            requests = [pb.ParseRequest(sentences=[text]) for text in sentences(10_000)]
            calls = [stub.Parse.future(request) for stub, request in zip(cycle(stubs), requests)]
        finally:
            small.process.send_signal(signal.SIGCONT)
        proper = grpc.StatusCode.OK, grpc.StatusCode.RESOURCE_EXHAUSTED
        assert Counter(call.details() for call in calls if call.code() not in proper) == {}


def test_long_documents_on_streams_shut_no_call_out(small):
    document, medium, long = ("\n".join(sentences(count)) for count in (4000, 300, 600))
    done = threading.Event()
    with Client(small.address) as client:
        results = client.parse_many(repeat(document), split="lines")
        next(results)
        reader = threading.Thread(target=lambda: any(done.is_set() for _ in results))
        reader.start()
        for text in [medium] * 4 + [long]:
            assert small.http("/v1/parse", {"text": text, "split": "lines"}).status == 200
        done.set()
        reader.join()
        results.close()


def test_http_is_behind_the_same_rule(small):
    with small.stub() as stub:
        long = stub.Parse.future(pb.ParseRequest(sentences=sentences(40_000)))
        wait_for(lambda: small.metric("yeonri_queue_characters"))
        response = small.http("/v1/parse", {"texts": sentences(1000)})
        assert (response.status, response.getheader("Retry-After")) == (429, "1")
        assert "overloaded" in json.loads(response.body)["error"]
        assert small.http("/v1/parse", {"text": "짧은 요청은 지나간다."}).status == 200
        assert small.http("/v1/parse", {"texts": sentences(300)}).status == 200
        long.cancel()


def test_an_expired_call_is_dropped(small):
    before = small.metric("yeonri_sentences_total")
    with small.stub() as stub, pytest.raises(grpc.RpcError) as error:
        stub.Parse(pb.ParseRequest(sentences=sentences(40_000)), timeout=0.3)
    assert error.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
    wait_for(lambda: small.metric("yeonri_queue_characters") == 0)
    assert small.metric("yeonri_sentences_total") - before < 40_000


def test_streams_are_slowed_and_never_refused(small):
    with small.stub() as stub, ThreadPoolExecutor(6) as pool:
        streams = pool.map(lambda _: list(stub.ParseStream(iter([PAGE] * 5))), range(6))
        assert [len(reply.word_counts) for replies in streams for reply in replies] == [300] * 30


def test_the_client_waits_out_a_refusal(small):
    text = "\n".join(sentences(300))
    with Client(small.address) as client, ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda _: len(client.parse(text, split="lines")), range(12))) == [300] * 12


def test_a_client_that_never_reads_is_stopped_and_holds_up_nobody(small):
    sent = []

    def endless():
        while True:
            sent.append(time.monotonic())
            yield PAGE

    with small.stub(("grpc.http2.bdp_probe", 0)) as stub:
        call = stub.ParseStream(endless())
        wait_for(lambda: sent and time.monotonic() - sent[-1] > 1.5 and not small.metric("yeonri_queue_characters"))
        assert len(sent) < 40
        assert len(list(stub.ParseStream(iter([PAGE] * 3)))) == 3
        call.cancel()


def test_an_interactive_stream_is_answered_all_through_a_bulk_one(small):
    done = threading.Event()

    def bulk():
        while not done.is_set():
            yield PAGE

    with small.stub() as stub, ThreadPoolExecutor() as pool, Client(small.address) as client:
        flood = pool.submit(lambda: sum(1 for _ in stub.ParseStream(bulk())))
        wait_for(lambda: small.metric("yeonri_queue_characters", queue="bulk"))
        before = small.metric("yeonri_queue_wait_seconds_count", queue="quick")
        assert all(next(client.parse_many([text]))[0].words for text in sentences(20))
        assert small.metric("yeonri_queue_wait_seconds_count", queue="quick") == before + 20
        done.set()
        assert flood.result()


def test_a_thousand_streams_are_served_and_the_next_is_refused(small):
    async def scenario():
        async with grpc.aio.insecure_channel(small.address) as channel:
            stub = ParserServiceStub(channel)

            async def ask(call, number):
                await call.write(pb.ParseRequest(id=str(number), sentences=sentences(1, number)))
                return (await call.read()).id

            calls = [stub.ParseStream() for _ in range(1000)]
            assert await asyncio.gather(*map(ask, calls, range(1000))) == [str(number) for number in range(1000)]
            extra = stub.ParseStream()
            assert await extra.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
            assert "1,000 open streams" in await extra.details()
            await asyncio.gather(*(call.done_writing() for call in calls))
            assert {await call.read() for call in calls} == {grpc.aio.EOF}

    asyncio.run(scenario())
