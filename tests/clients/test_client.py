import asyncio
import itertools
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.gateway import sentences, wait_for
from yeonri import InputError
from yeonri.columns import Span
from yeonri.formats.arrow import ROWS
from yeonri.options import DECODERS
from yeonri_client import AsyncClient, Client, ServerError

TEXTS = ["김철수가 서울에 갔다. 비가 왔다.", "", " \n", "😀 반쪽\ud83d 글자와\x00 널", *sentences(30)]


@pytest.fixture(scope="module")
def client(gateway):
    with Client(gateway.address) as client:
        yield client


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
@pytest.mark.parametrize("decoder", DECODERS)
def test_results_equal_the_librarys(client, parser, scheme, decoder):
    expected = list(parser.parse_many(TEXTS, scheme=scheme, decoder=decoder))
    results = list(client.parse_many(TEXTS, scheme=scheme, decoder=decoder))
    assert results == expected
    assert [(s.rounds, s.converged) for d in results for s in d] == [
        (s.rounds, s.converged) for d in expected for s in d
    ]
    assert [client.parse(text, scheme=scheme, decoder=decoder) for text in TEXTS[:5]] == expected[:5]


@settings(max_examples=60)
@given(st.lists(st.text(st.characters() | st.sampled_from("가나다요 .\n"), max_size=40), max_size=5), st.booleans())
def test_any_text_or_words_give_the_librarys_answer(client, parser, texts, spaced):
    assert list(client.parse_many(texts)) == list(parser.parse_many(texts))
    spaces = [spaced] * len(texts)
    ours, theirs = client.parse_words(texts, spaces), parser.parse_words(texts, spaces)
    assert (ours.words, ours.entities, bool(ours.error)) == (theirs.words, theirs.entities, bool(theirs.error))


def test_spans_of_every_kind_keep_their_order_and_offsets(client, parser):
    spans = [
        Span("나는 간다.", 7),
        Span("나는 \t 간다.", 30, [(0, 2), (5, 7), (7, 8)]),
        Span(""),
        Span("가" * 5000, 3),
    ] * 3
    assert list(client.parse_spans(spans)) == list(parser.parse_spans(spans))


def test_a_large_document_works_and_one_over_the_limit_fails_alone(client, parser):
    large, too_large = "\n".join(sentences(1200)), "가나다. " * 200_000
    first, second, third, fourth = client.parse_many(["앞이다.", too_large, large, "뒤다."], morphemes=False)
    assert [first, third, fourth] == list(parser.parse_many(["앞이다.", large, "뒤다."], morphemes=False))
    assert second.text == too_large and "262,144" in second[0].error and not second[0].words
    with pytest.raises(InputError, match="262,144"):
        client.parse(too_large)


def test_each_result_comes_before_the_next_input(client):
    inputs = SimpleQueue()
    results = client.parse_many(iter(inputs.get, None))
    for text in sentences(5):
        inputs.put(text)
        assert next(results).text == text
    inputs.put(None)
    assert list(results) == []


def test_an_endless_input_is_read_only_so_far_ahead_and_is_let_go(gateway, client):
    threads, counter = threading.active_count(), itertools.count()
    results = client.parse_many((f"{number}번째 문장이다." for number in counter), morphemes=False)
    assert next(results).text == "0번째 문장이다."
    wait_for(lambda: not gateway.metric("yeonri_queue_characters"))
    results.close()
    wait_for(lambda: threading.active_count() <= threads and not gateway.metric("yeonri_open_streams"))
    assert next(counter) < 50_000


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_failing_input_is_named_after_the_results_before_it(client, missing):
    results = client.parse_many(["하나다.", "둘이다.", missing])
    assert [next(results).text, next(results).text] == ["하나다.", "둘이다."]
    with pytest.raises(TypeError, match=rf"texts\[2\] is {missing}"):
        next(results)


def test_bad_options_raise_the_librarys_errors(client):
    with pytest.raises(InputError, match="unknown scheme"):
        client.parse("가", scheme="penn")
    with pytest.raises(InputError, match="unknown scheme"):
        list(client.parse_many(["가"], scheme="penn"))
    with pytest.raises(InputError, match="unknown decoder"):
        client.parse_many(["가"], decoder="beam")
    with pytest.raises(TypeError):
        client.parse_many("한 문서")


def test_spacing_reaches_the_gateway(client, parser):
    text = "가격이싸고 품질이좋아요"
    kept, repaired = (client.parse(text, spacing=spacing) for spacing in ("keep", "repair"))
    assert len(kept[0]) == 2 and kept == parser.parse(text, spacing="keep") and repaired == parser.parse(text)


@pytest.mark.parametrize("rows", ROWS)
def test_a_table_is_the_librarys(client, parser, rows):
    table = pytest.importorskip("pyarrow").table({"id": range(23), "review": [TEXTS[0], None, "", *sentences(20)]})
    expected = parser.parse_table(table, "review", rows=rows, scheme="ud")
    assert expected.num_rows and client.parse_table(table, "review", rows=rows, scheme="ud") == expected


def test_it_describes_the_gateway(client, parser):
    assert client.describe().content_hash == parser.pipeline.model.manifest.content_hash


def test_threads_may_share_a_client(client):
    def job(first):
        texts = sentences(200, first)
        return [document.text for document in client.parse_many(texts, morphemes=False)] == texts

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(job, range(0, 1200, 200)))


def test_a_closed_client_says_so(gateway):
    client, inputs = Client(gateway.address), SimpleQueue()
    results = client.parse_many(iter(inputs.get, None))
    inputs.put("하나다.")
    next(results)
    client.close()
    inputs.put("둘이다.")
    for attempt in (lambda: next(results), lambda: client.parse("셋이다.")):
        with pytest.raises(ServerError, match="closed"):
            attempt()
    inputs.put(None)


def test_the_async_client_takes_both_kinds_of_iterable(gateway, parser):
    many = sentences(3000)

    async def produce(texts):
        for text in texts:
            yield text

    async def scenario():
        async with AsyncClient(gateway.address, connections=1) as client:
            expected = list(parser.parse_many(TEXTS))
            assert await asyncio.gather(*map(client.parse, TEXTS)) == expected
            assert [document async for document in client.parse_many(TEXTS)] == expected
            assert [each.text async for each in client.parse_spans(produce(map(Span, many)), morphemes=False)] == many
            assert await client.parse_words(["나는", "간다"]) == parser.parse_words(["나는", "간다"])
            with pytest.raises(InputError, match="unknown scheme"):
                await client.parse("가", scheme="penn")
            with pytest.raises(TypeError, match=r"texts\[1\] is of type int"):
                _ = [each async for each in client.parse_many(produce(["가", 3]))]

    asyncio.run(scenario())


def test_the_async_client_answers_an_interactive_input_and_can_be_cancelled(gateway):
    async def scenario():
        inputs = asyncio.Queue()

        async def typed():
            while True:
                yield await inputs.get()

        async with AsyncClient(gateway.address) as client:
            results = client.parse_many(typed())
            for text in sentences(3):
                inputs.put_nowait(text)
                assert (await anext(results)).text == text
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(results), 0.05)
            wait_for(lambda: not gateway.metric("yeonri_open_streams"))

    asyncio.run(scenario())


def test_an_idle_job_uses_no_cpu_and_outlives_its_streams(gateway):
    inputs = SimpleQueue()
    with Client(gateway.address, stream_seconds=0.1) as client:
        results = client.parse_many(iter(inputs.get, None))
        for text in sentences(2):
            inputs.put(text)
            assert next(results).text == text
            wait_for(lambda: not gateway.metric("yeonri_open_streams"))
        before = time.process_time()
        time.sleep(1)
        assert time.process_time() - before < 0.5
        inputs.put(None)
        assert list(results) == []


def run_script(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_it_imports_nothing_heavy(gateway):
    script = f"""
import sys, yeonri_client, yeonri_client.load
list(yeonri_client.Client("{gateway.address}").parse_many(["끝이 있다."], morphemes=False))
print([name for name in ("numpy", "numba", "aiohttp", "click", "regex", "orjson") if name in sys.modules])
"""
    assert run_script(script) == "[]\n"


@pytest.mark.parametrize("job", ["client.parse_many(texts)", "closing_the_client()"])
def test_a_program_exits_in_mid_stream(gateway, job):
    """Exit freezes the other threads wherever they are. Switching often makes that likely to be inside a lock."""
    script = f"""
import itertools, sys, yeonri_client
sys.setswitchinterval(1e-5)
client, texts = yeonri_client.Client("{gateway.address}"), itertools.repeat("끝이 없다.")

def closing_the_client():
    with client:
        yield from client.parse_many(texts)

results = {job}
print(next(results).text)
"""
    assert [run_script(script) for _ in range(8)] == ["끝이 없다.\n"] * 8
