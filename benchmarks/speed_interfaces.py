"""Each way of calling Yeonri, and spaCy, as a function that returns once every result of some texts has arrived.

The library and the Python client build every word; the command line and HTTP deliver JSON.
"""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from speed_workloads import Workload

import yeonri
from support.gateway import Gateway
from support.triton import Triton
from yeonri_client import Client

Call = Callable[[list[str]], object]
Interface = Callable[[Workload], AbstractContextManager[Call]]
REQUEST_CHARACTERS = 30_000
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
SPACY = """
import json, sys, spacy
nlp = spacy.load("ko_core_news_lg")
for line in sys.stdin:
    texts = json.loads(line)
    docs = [nlp(texts[0])] if len(texts) == 1 else nlp.pipe(texts, batch_size=int(sys.argv[1]))
    print(sum(map(len, docs)), flush=True)
"""


def _cores() -> int:
    return len(os.sched_getaffinity(0))


def _read(documents: Iterable[yeonri.Document]) -> int:
    return sum(len(sentence.words) + len(sentence.entities) for document in documents for sentence in document)


def _requests(texts: list[str]) -> Iterator[list[str]]:
    first = size = 0
    for stop, text in enumerate(texts, 1):
        size += len(text)
        if size >= REQUEST_CHARACTERS or stop == len(texts):
            yield texts[first:stop]
            first, size = stop, 0


def parse_command(workload: Workload) -> list[str]:
    options = workload.options
    flags = [f"--split={options.split}", f"--scheme={options.scheme}", f"--threads={_cores()}", "--format=jsonl"]
    flags.append(f"--analyser={workload.analyser}" if options.morphemes else "--no-morphemes")
    return [sys.executable, "-m", "yeonri", "parse", *flags]


@contextmanager
def _pipes(command: list[str]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ONE_THREAD) as process:
        assert process.stdin and process.stdout
        yield process.stdin, process.stdout


def _send(pipe: IO[bytes], text: str) -> None:
    pipe.write(text.encode())
    pipe.flush()


@contextmanager
def spacy(python: str, workload: Workload) -> Iterator[Call]:
    """The whole pipeline, in batches of about 15,000 characters."""
    texts = workload.calls[0]
    batch_size = max(15_000 * len(texts) // sum(map(len, texts)), 2)
    with _pipes([python, "-c", SPACY, str(batch_size)]) as (requests, replies):

        def call(texts: list[str]) -> int:
            _send(requests, json.dumps(texts) + "\n")
            return int(replies.readline())

        yield call


@contextmanager
def library(workload: Workload) -> Iterator[Call]:
    parser = yeonri.load(threads=_cores(), analyser=workload.analyser, **asdict(workload.options))
    yield lambda texts: _read([parser.parse(texts[0])] if len(texts) == 1 else parser.parse_many(texts))


@contextmanager
def command_line(workload: Workload) -> Iterator[Call]:
    """One long-lived `yeonri parse` on pipes. A call ends when its last sentence has been written."""
    with _pipes(parse_command(workload)) as (requests, replies):
        sent = 0

        def call(texts: list[str]) -> None:
            nonlocal sent
            text = (
                "\n".join(texts).rstrip() + "\n" if workload.options.split == "lines" else "\n\n".join(texts) + "\n\n"
            )
            ending = b',"end":%d,"words"' % (sent + len(text.rstrip()))
            sent += len(text)
            if len(text) < 10_000:
                _send(requests, text)
            else:  # more than the pipes hold
                threading.Thread(target=_send, args=(requests, text)).start()
            if not any(ending in line for line in replies):
                raise RuntimeError("yeonri parse ended early")

        yield call


@contextmanager
def _gateway(workload: Workload, *arguments: str) -> Iterator[Gateway]:
    flags = ("--workers", _cores(), "--analyser", workload.analyser, *arguments)
    with Gateway(*flags, morphemes=workload.options.morphemes) as gateway:
        yield gateway


@contextmanager
def stream(workload: Workload, *arguments: str) -> Iterator[Call]:
    """One `parse_many` that stays open between calls."""
    calls: SimpleQueue[list[str]] = SimpleQueue()
    with _gateway(workload, *arguments) as gateway, Client(gateway.address) as client:
        documents = client.parse_many(chain.from_iterable(iter(calls.get, [])), **asdict(workload.options))

        def call(texts: list[str]) -> int:
            calls.put(texts)
            return _read(islice(documents, len(texts)))

        with closing(documents):
            yield call
            calls.put([])


@contextmanager
def unary(workload: Workload) -> Iterator[Call]:
    separator = "\n" if workload.options.split == "lines" else "\n\n"
    with _gateway(workload) as gateway, Client(gateway.address) as client:
        options = asdict(workload.options)
        yield lambda texts: _read(client.parse(separator.join(part), **options) for part in _requests(texts))


@contextmanager
def json_over_http(workload: Workload) -> Iterator[Call]:
    options = workload.options
    fields = {"scheme": options.scheme, "split": options.split}
    layers = ["trees", "entities", *["morphemes"] * options.morphemes]
    with (
        _gateway(workload) as gateway,
        closing(http.client.HTTPConnection("127.0.0.1", gateway.http_port)) as connection,
    ):

        def call(texts: list[str]) -> None:
            for part in _requests(texts):
                body = json.dumps({"texts": part, "layers": layers, **fields}, ensure_ascii=False).encode()
                connection.request("POST", "/v1/parse", body, {"Content-Type": "application/json"})
                response = connection.getresponse()
                if (answer := response.read()) and response.status != 200:
                    raise RuntimeError(answer.decode())

        yield call


@contextmanager
def through_triton(workload: Workload) -> Iterator[Call]:
    with Triton() as triton, stream(workload, "--triton", triton.address) as call:
        yield call


ALL: dict[str, Interface] = {
    "Library": library,
    "Command line": command_line,
    "gRPC stream": stream,
    "Unary": unary,
    "HTTP": json_over_http,
    "Triton": through_triton,
}


def start(command: list[str], line: str) -> tuple[float, float]:
    """The seconds from a program's launch to its answer for one line, and its peak megabytes by then."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ONE_THREAD) as process:
        assert process.stdin and process.stdout
        _send(process.stdin, line + "\n")
        if not process.stdout.readline():
            raise RuntimeError(f"{command[:4]} gave no answer")
        return time.perf_counter() - started, _peak_megabytes(f"/proc/{process.pid}/status")


def _peak_megabytes(status: str | Path) -> float:
    return int(Path(status).read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def peak_on_file(workload: Workload) -> float:
    """The peak megabytes of `yeonri parse` from file to file."""
    python, _, _, *arguments = parse_command(workload)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input.txt").write_text("\n".join(workload.calls[0]), encoding="utf-8")
        report = "import atexit; atexit.register(lambda: open('status', 'w').write(open('/proc/self/status').read()))"
        program = f"{report}; from yeonri.cli import main; main()"
        subprocess.run([python, "-c", program, *arguments, "input.txt", "-o", "output.jsonl"], cwd=folder, check=True)
        return _peak_megabytes(Path(folder, "status"))
