"""A worker's memory stays bounded, whatever its callers send or leave unread."""

import asyncio
import contextlib
import json
import socket
from queue import SimpleQueue

import grpc
import pytest

from support.gateway import Gateway, peak_growth, sentences, wait_for
from yeonri.v1 import parser_pb2 as pb
from yeonri_client import AsyncClient, Client

MEGABYTE = 10**6
BUFFER = 40 * MEGABYTE
BARE = {"trees": False, "entities": False, "spacing": "keep"}
"""It is the bytes that matter here, so nothing is asked that takes time."""
BLANK = pb.ParseRequest(documents=[" " * 2 * MEGABYTE], split="none", **BARE).SerializeToString()
RESOURCE_EXHAUSTED = 8
BROKEN_CONNECTION = 13, 14
"""A write that meets it is INTERNAL in gRPC for asyncio, and a read is UNAVAILABLE."""
PARSE, STREAM = (f"/yeonri.v1.ParserService/{method}" for method in ("Parse", "ParseStream"))


@pytest.fixture(scope="module")
def tight():
    with Gateway("--buffer-bytes", BUFFER, "--max-message-bytes", 2**21) as gateway:
        yield gateway


@pytest.fixture(autouse=True)
def nothing_is_left_behind(tight):
    yield
    names = "yeonri_open_streams", "yeonri_queue_characters", "yeonri_buffer_bytes"
    wait_for(lambda: not any(map(tight.metric, names)), 20)
    assert '"error"' not in tight.log


def dropped(gateway):
    return gateway.metric("yeonri_dropped_connections_total")


async def exchange(stream, data):
    """The code in the reply, or the stream's own if it ended without one."""
    with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
        await stream.write(data)
        return pb.ParseResponse.FromString(await stream.read()).error.code
    return (await stream.code()).value[0]


def test_streams_with_large_messages_wait_their_turn_outside_the_gateway(tight):
    async def scenario():
        async with grpc.aio.insecure_channel(tight.address) as channel:
            return await asyncio.gather(*(exchange(channel.stream_stream(STREAM)(), BLANK) for _ in range(80)))

    with peak_growth(tight) as growth:
        assert asyncio.run(scenario()) == [0] * 80
    assert growth() < 2 * BUFFER


def test_waiting_words_stay_as_small_as_they_were_sent():
    words = pb.ParseRequest(words=[pb.Words(forms=["가"] * 10)] * 80_000).SerializeToString()

    async def scenario(gateway):
        async with grpc.aio.insecure_channel(gateway.address) as channel:
            tasks = [asyncio.create_task(exchange(channel.stream_stream(STREAM)(), words)) for _ in range(40)]
            await asyncio.to_thread(wait_for, lambda: gateway.metric("yeonri_buffer_bytes") > 10 * len(words))
            async with AsyncClient(gateway.address) as client:
                assert [each async for each in client.parse_many(["작은 것은 지나간다."])]
            assert not any(task.done() and task.result() for task in tasks)

    with Gateway() as gateway, peak_growth(gateway) as growth:
        asyncio.run(scenario(gateway))
    assert len(words) > 4 * MEGABYTE and growth() < 300 * MEGABYTE


def test_large_calls_at_once_are_read_a_few_at_a_time(tight):
    async def scenario():
        async with grpc.aio.insecure_channel(tight.address) as channel:
            return {await call.code() for call in [channel.unary_unary(PARSE)(BLANK) for _ in range(150)]}

    with peak_growth(tight) as growth:
        assert asyncio.run(scenario()) <= {grpc.StatusCode.OK, grpc.StatusCode.RESOURCE_EXHAUSTED}
    assert growth() < 2 * BUFFER


def test_idle_streams_that_all_send_large_messages_at_once_cost_only_themselves(tight):
    async def scenario():
        async with grpc.aio.insecure_channel(tight.address) as channel:
            streams = [channel.stream_stream(STREAM)() for _ in range(300)]
            assert await asyncio.gather(*(exchange(stream, b"") for stream in streams)) == [0] * 300
            return await asyncio.gather(*(exchange(stream, BLANK) for stream in streams))

    with tight.stub() as stub, peak_growth(tight) as growth:
        inputs = SimpleQueue()
        bystander = stub.ParseStream(iter(inputs.get, None))
        assert set(asyncio.run(scenario())) <= {0, RESOURCE_EXHAUSTED, *BROKEN_CONNECTION}
        inputs.put(pb.ParseRequest(sentences=["아직 된다."]))
        inputs.put(None)
        assert next(bystander).word_counts == [2]
    assert growth() < 300 * len(BLANK) / 2


def test_a_caller_who_leaves_replies_unread_is_dropped_once_they_fill_the_buffers(tight):
    """Each blank sentence earns an error that is twenty times its size."""
    before, blanks = dropped(tight), pb.ParseRequest(sentences=[""] * 50_000, **BARE)
    with (
        tight.stub(("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 65_536)) as stub,
        Client(tight.address) as client,
    ):
        streams = [stub.ParseStream(iter([blanks])) for _ in range(20)]
        wait_for(lambda: dropped(tight) > before)
        assert streams[-1].code() == grpc.StatusCode.UNAVAILABLE
        assert len(list(client.parse_many(sentences(10)))) == 10


def posting(gateway, body, length=None):
    connection = socket.create_connection(("127.0.0.1", gateway.http_port))
    with contextlib.suppress(ConnectionError):
        connection.sendall(
            b"POST /v1/parse HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (length or len(body))
        )
        connection.sendall(body)
    return connection


def test_unread_http_answers_are_dropped_too(tight):
    before = dropped(tight)
    body = json.dumps({"texts": ["a " * 500] * 700, "split": "none", "spacing": "keep", "layers": []}).encode()
    with contextlib.ExitStack() as stack:
        for _ in range(4):
            answered = tight.metric("yeonri_requests_total", transport="http", outcome="ok")
            stack.enter_context(posting(tight, body))
            wait_for(
                lambda count=answered: tight.metric("yeonri_requests_total", transport="http", outcome="ok") > count
            )
        wait_for(lambda: dropped(tight) > before)
        assert tight.metric("yeonri_buffer_bytes") < 1.5 * BUFFER


def test_half_sent_http_bodies_are_bounded_and_let_small_ones_by(tight):
    with contextlib.ExitStack() as stack, peak_growth(tight) as growth:
        for _ in range(150):
            stack.enter_context(posting(tight, b" " * 2 * MEGABYTE, 2 * MEGABYTE + 1))
        assert tight.metric("yeonri_requests_total", transport="http", outcome="overloaded") > 100
        assert tight.http("/v1/parse", {"text": "작은 것은 지나간다."}).status == 200
    assert growth() < 2 * BUFFER
