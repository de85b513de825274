"""Each input yields exactly one right result, whatever happens to the gateways."""

import asyncio
import itertools
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.gateway import Gateway, sentences, wait_for
from yeonri.columns import Span
from yeonri_client import AsyncClient, Client, ServerError

SPANS = [Span(text, start) for start, text in enumerate(sentences(8000))]


@pytest.fixture(scope="module")
def expected(parser):
    return list(parser.parse_spans(SPANS, morphemes=False))


def across(target, fault, connections=1):
    """The results of a job that meets `fault` while most of its sentences are unanswered."""
    with Client(target, connections=connections, retry_timeout=300) as client, ThreadPoolExecutor() as pool:
        results = client.parse_spans(SPANS)
        first = next(results)
        rest = pool.submit(list, results)
        fault()
        return [first, *rest.result()]


@pytest.mark.parametrize("gently", [False, True])
def test_a_restart(expected, gently):
    def restart():
        if gently:
            gateway.process.terminate()
            assert gateway.process.wait(120) == 0
        gateway.kill()
        gateway.start()

    with Gateway() as gateway:
        assert across(gateway.address, restart) == expected


def test_losing_every_worker(expected):
    with Gateway("--workers", 2) as gateway:
        assert across(gateway.address, lambda: [worker.kill() for worker in gateway.workers()], 4) == expected


def test_losing_one_of_two_gateways(expected):
    with Gateway() as one, Gateway() as other:
        both = f"{one.address},{other.address}"
        assert across(both, one.kill) == expected
        with Client(both) as client:
            assert [client.parse(span.text)[0].words[0].form for span in SPANS[:20]] == [
                sentence.words[0].form for sentence in expected[:20]
            ]


def test_the_async_client_across_a_restart(expected):
    async def scenario(gateway):
        async with AsyncClient(gateway.address, retry_timeout=300) as client:
            results = client.parse_spans(SPANS)
            first = await anext(results)
            gateway.kill()
            restarted = asyncio.create_task(asyncio.to_thread(gateway.start))
            assert (await client.parse("기다린다."))[0].words
            await restarted
            return [first, *[sentence async for sentence in results]]

    with Gateway() as gateway:
        assert asyncio.run(scenario(gateway)) == expected


def test_a_long_job_spreads_to_a_worker_that_was_not_there(capfd):
    """Behind one address, as behind a Kubernetes Service, only a new connection can reach a new replica."""
    with Gateway("--workers", 2, "--max-connection-age", 1) as gateway:
        old = gateway.workers()
        with Client(gateway.address, stream_seconds=0.5) as client:
            results = client.parse_spans(itertools.cycle(SPANS))
            next(results)
            old[0].terminate()
            new = wait_for(lambda: set(gateway.workers()) - set(old)).pop()
            wait_for(lambda: next(itertools.islice(results, 500, None)) and new.cpu_times().user > 1.5)
            results.close()
    assert capfd.readouterr().err == ""


def test_a_gateway_that_is_not_there_or_stays_away_is_an_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        target = f"127.0.0.1:{unused.getsockname()[1]}"
        with (
            Client(target, connect_timeout=0.3) as client,
            pytest.raises(ServerError, match=f"{target} .is it running"),
        ):
            client.parse("없다.")
        with Client(target, connect_timeout=0.3) as client, pytest.raises(ServerError, match="is it running"):
            client.describe()
    with Gateway() as gateway, Client(gateway.address, retry_timeout=0.5) as client:
        client.parse("있다.")
        gateway.kill()
        with pytest.raises(ServerError, match="no answer"):
            list(client.parse_spans(SPANS))
