"""The core in this process, with the real model behind a gate that holds batches back."""

import asyncio
import contextlib
import logging
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.gateway import sentences
from yeonri.columns import Span
from yeonri.document import sentences_of
from yeonri.gateway.config import Config
from yeonri.gateway.core import Gateway
from yeonri.gateway.engine import Engine
from yeonri.gateway.failures import Failure
from yeonri.gateway.jobs import Request
from yeonri.gateway.logs import JsonFormatter
from yeonri.gateway.stream import Stream

POISON = "이 문장은 비밀이다."


class GatedEngine(Engine):
    def __init__(self, parser, on_cpu):
        super().__init__(parser.pipeline, parser.encoder, on_cpu=on_cpu)
        self.threads = []
        self.batches = []
        self.gates = {"quick": threading.Event(), "bulk": threading.Event()}

    def open(self):
        for gate in self.gates.values():
            gate.set()

    def run(self, spans, *rest):
        self.batches.append(texts := [span.text for span in spans])
        self.threads.append(thread := threading.current_thread().name)
        if thread in self.gates:
            self.gates[thread].wait()
        if POISON in texts:
            raise KeyError(POISON)
        return super().run(spans, *rest)


@contextlib.asynccontextmanager
async def serving(parser, on_cpu=False, **limits):
    config = Config(**{"threads": 1, "no_morphemes": True, **limits})
    engine = GatedEngine(parser, on_cpu)
    gateway = Gateway(engine, config)
    try:
        yield gateway, engine
    finally:
        engine.open()
        await gateway.close()


def job(gateway, texts, timeout=None, kind="sentences", **options):
    def render(piece):
        return sentences_of(piece.spans, piece.columns)

    return gateway.job(Request(kind, texts, len(texts), sum(map(len, texts)), render, options), timeout=timeout)


def call(gateway, texts, **options):
    async def run():
        return [each for piece in await gateway.call(job(gateway, texts, **options)) for each in piece]

    return asyncio.create_task(run())


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.002)


async def occupy(gateway, engine, count=1):
    """A call that holds its queue's only thread until the gate opens."""
    before = len(engine.batches)
    task = call(gateway, sentences(count, 9000))
    await until(lambda: len(engine.batches) > before)
    return task


def test_requests_that_wait_share_a_batch_if_their_options_match(parser):
    async def scenario():
        async with serving(parser) as (gateway, engine):
            first, texts = await occupy(gateway, engine), sentences(20)
            schemes = [("", "ud", "sejong", "ud")[number % 4] for number in range(20)]
            calls = [call(gateway, [text], scheme=scheme) for text, scheme in zip(texts, schemes, strict=True)]
            await until(lambda: gateway.calls == 21)
            engine.open()
            for text, scheme, result in zip(texts, schemes, await asyncio.gather(*calls), strict=True):
                assert result == list(parser.parse(text, scheme=scheme or None, split="none", morphemes=False))
            await first
            assert sorted(engine.batches[1:]) == sorted([texts[::2], texts[1::2]])

    asyncio.run(scenario())


def test_cancelled_and_expired_work_is_never_encoded(parser):
    async def scenario():
        async with serving(parser) as (gateway, engine):
            first = await occupy(gateway, engine)
            gone, late, kept = call(gateway, ["취소"]), call(gateway, ["만료"], timeout=0.01), call(gateway, ["남음"])
            await asyncio.sleep(0.05)
            gone.cancel()
            engine.open()
            await asyncio.gather(first, kept)
            with pytest.raises(Failure) as failure:
                await late
            assert failure.value.outcome == "expired"
            assert engine.batches[1:] == [["남음"]]

    asyncio.run(scenario())


def test_a_cancelled_long_request_stops_and_gives_its_room_back(parser):
    async def scenario():
        async with serving(parser, batch_characters=500, queue_characters=6000) as (gateway, engine):
            (await occupy(gateway, engine, 1000)).cancel()
            engine.open()
            await until(lambda: gateway._admissions["bulk"].held == 0)
            assert len(engine.batches) == 1
            assert len(await call(gateway, sentences(1000))) == 1000

    asyncio.run(scenario())


def test_a_full_queue_refuses_at_once_and_recovers(parser):
    async def scenario():
        async with serving(parser, queue_characters=1000) as (gateway, engine):
            calls = [call(gateway, [text]) for text in sentences(50)]
            await until(lambda: calls[-1].done())
            refused = [task for task in calls if task.done()]
            assert {task.exception().outcome for task in refused} == {"overloaded"}
            assert 30 < len(refused) < 50
            engine.open()
            assert all(await asyncio.gather(*(task for task in calls if task not in refused)))
            assert await call(gateway, ["다시 보낸다."])

    asyncio.run(scenario())


@pytest.mark.parametrize(("analyser", "cost"), [("kiwi", 3), ("fast", 2)])
def test_morphemes_count_as_more_work(parser, analyser, cost):
    async def scenario():
        async with serving(parser, no_morphemes=False, analyser=analyser) as (gateway, _):
            return job(gateway, sentences(100)).work / job(gateway, sentences(100), morphemes=False).work

    assert cost - 0.5 < asyncio.run(scenario()) <= cost


def test_only_a_lone_tiny_request_is_parsed_on_the_event_loop(parser):
    async def scenario():
        async with serving(parser, on_cpu=True) as (gateway, engine):
            engine.open()
            assert await call(gateway, texts := sentences(1)) == list(parser.parse(texts[0], morphemes=False))
            assert engine.threads == ["MainThread"]
            await call(gateway, sentences(40))
            await asyncio.gather(*(call(gateway, [text]) for text in sentences(8)))
            assert set(engine.threads[1:]) == {"quick"}

    asyncio.run(scenario())


def test_an_answer_too_large_to_hold_is_refused_and_its_work_stops(parser):
    async def scenario():
        async with serving(parser, batch_characters=500, buffer_bytes=20_000) as (gateway, engine):
            engine.open()
            with pytest.raises(Failure, match="8,000 bytes: send less text"):
                await call(gateway, sentences(5000))
            await until(lambda: gateway._admissions["bulk"].held == 0)
            assert sum(map(len, engine.batches)) < 5000

    asyncio.run(scenario())


def test_interactive_work_passes_stuck_bulk_work(parser):
    async def scenario():
        async with serving(parser, queue_characters=10_000) as (gateway, engine):
            engine.gates["quick"].set()
            bulk = await occupy(gateway, engine, 2000)
            assert (await call(gateway, ["바로 답한다."]))[0].words
            assert not bulk.done()
            engine.open()
            assert len(await bulk) == 2000

    asyncio.run(scenario())


def test_a_long_request_takes_turns_with_others(parser):
    async def scenario():
        async with serving(parser, batch_characters=8000) as (gateway, engine):
            long = await occupy(gateway, engine, 3000)
            short = call(gateway, texts := sentences(170))
            await until(lambda: gateway.calls == 2)
            engine.open()
            await asyncio.gather(long, short)
            assert len(engine.batches) > 10
            assert any(texts[-1] in batch for batch in engine.batches[:4])
            assert max(sum(map(len, batch)) for batch in engine.batches) <= 8000

    asyncio.run(scenario())


def test_a_crash_on_one_request_spares_its_batch_and_logs_no_text(parser, caplog):
    async def scenario():
        async with serving(parser) as (gateway, engine):
            first = await occupy(gateway, engine)
            calls = [call(gateway, [text]) for text in ("앞 문장이다.", POISON, "뒤 문장이다.")]
            await until(lambda: gateway.calls == 4)
            engine.open()
            return await asyncio.gather(first, *calls, return_exceptions=True)

    with caplog.at_level(logging.ERROR):
        _, before, failure, after = asyncio.run(scenario())
    assert before[0].words and after[0].words
    assert failure.outcome == "internal" and "비밀" not in str(failure)
    line = JsonFormatter().format(caplog.records[0]).encode().decode("unicode_escape")
    assert "KeyError" in line and "비밀" not in line


def test_a_stream_reads_only_a_window_ahead_of_a_stuck_writer(parser):
    async def scenario():
        async with serving(parser, queue_characters=20_000) as (gateway, engine):
            engine.open()
            read, written, unstuck = [], [], asyncio.Event()

            async def source():
                if len(read) == 1000:
                    return None
                read.append(str(len(read)))
                return read[-1], job(gateway, ["읽지 않는 고객이 보낸 문장이다."])

            async def sink(request_id, *_):
                await unstuck.wait()
                written.append(request_id)

            running = asyncio.create_task(Stream(gateway, source, sink).run())
            await until(lambda: read and not any(each.held for each in gateway._admissions.values()))
            await asyncio.sleep(0.1)
            assert len(read) < 130
            unstuck.set()
            await running
            assert written == read and len(read) == 1000

    asyncio.run(scenario())


@settings(max_examples=25)
@given(st.lists(st.lists(st.integers(0, 12), max_size=6), min_size=1, max_size=6), st.integers(1, 600))
def test_any_cutting_into_batches_gives_each_request_its_own_sentences(parser, plan, budget):
    requests = [["\n".join(sentences(size, 100 * at + size)) for size in sizes] for at, sizes in enumerate(plan)]

    async def scenario():
        async with serving(parser, batch_characters=budget, threads=3) as (gateway, engine):
            engine.open()
            return await asyncio.gather(*(call(gateway, texts, kind="documents", split="lines") for texts in requests))

    for texts, result in zip(requests, asyncio.run(scenario()), strict=True):
        spans = [Span(*span) for text in texts for span in parser.pipeline.splitter.split(text, "lines")]
        assert result == list(parser.parse_spans(spans, morphemes=False))
