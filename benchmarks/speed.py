"""Every interface on every kind of text, beside spaCy in the same run, as Markdown tables.

    python benchmarks/speed.py DATA --spacy-python PYTHON

DATA holds klue-ner-dev.tsv, for news and chat; wikipedia.txt, with a blank line between articles; and sentences.txt,
with 30,000 sentences, one a line. No process sees a sentence twice. Everything, servers and clients included, is
pinned to one core, except in the table for two. It needs Linux and the extras `dev` and `triton`.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))  # the tests' helpers start the servers

import speed_interfaces as interfaces
from speed_stages import STAGES, stages
from speed_workloads import Workload, workloads
from tables import publish

CORES = sorted(os.sched_getaffinity(0))
TABLES = ("interfaces", "stages", "cores", "start")
SPACY_SENTENCES = 5_000
"""spaCy gets an even sample of a larger workload."""


def rate(interface: AbstractContextManager[interfaces.Call], workload: Workload) -> float:
    """Sentences a second, after a warm-up on other text."""
    with interface as call:
        call(workload.warm_up)
        started = time.perf_counter()
        for texts in workload.calls:
            call(texts)
        return workload.sentences / (time.perf_counter() - started)


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("data", type=Path)
    command.add_argument("--spacy-python", default=sys.executable, help="a Python that has ko_core_news_lg")
    command.add_argument("--table", action="append", choices=TABLES, help="all by default")
    command.add_argument("--only", default="", help="time just the workloads whose name holds this")
    command.add_argument("--bulk", type=int, default=30_000, help="sentences in the largest workload")
    settings = command.parse_args()
    everything = workloads(settings.data, settings.bulk)
    chosen = [workload for workload in everything.values() if settings.only in workload.name]
    wanted, spacy_rates = settings.table or TABLES, dict[str, float]()
    os.sched_setaffinity(0, CORES[:1])

    def beside_spacy(workload: Workload, ours: float) -> str:
        return f"{ours:,.0f} ({ours / spacy(workload):.1f}x)"

    def spacy(workload: Workload) -> float:
        if workload.text not in spacy_rates:
            sample = workload
            if workload.sentences == len(workload.calls[0]) > SPACY_SENTENCES:
                texts = workload.calls[0][:: workload.sentences // SPACY_SENTENCES]
                sample = replace(workload, calls=[texts], sentences=len(texts))
            spacy_rates[workload.text] = rate(interfaces.spacy(settings.spacy_python, sample), sample)
        return spacy_rates[workload.text]

    def row(workload: Workload, columns: Iterable[interfaces.Interface]) -> list[str]:
        return [
            workload.name,
            f"{spacy(workload):,.0f}",
            *(beside_spacy(workload, rate(c(workload), workload)) for c in columns),
        ]

    if "interfaces" in wanted:
        rows = (row(workload, interfaces.ALL.values()) for workload in chosen)
        publish("interfaces", ["Workload", "spaCy", *interfaces.ALL], rows)
    if "stages" in wanted:
        rows = ([workload.name, *(f"{spent:,.0f}" for spent in stages(workload).values())] for workload in chosen)
        publish("stages", ["Workload", *STAGES], rows)
    if "cores" in wanted and len(CORES) > 1:
        columns = ("Library", "Command line", "gRPC stream")
        rows = (
            [everything[key].name, *(two_cores(interfaces.ALL[name], everything[key]) for name in columns)]
            for key in ("articles", "articles fast", "articles kiwi")
        )
        publish("cores", ["Workload", *columns], rows)
    if "start" in wanted:
        header = ["Program", "Start to first result", "Memory then", "Peak memory on the news"]
        publish("start", header, starts(settings.spacy_python, everything))


def starts(spacy_python: str, everything: dict[str, Workload]) -> Iterator[list[str]]:
    def medians(command: list[str], line: str) -> list[str]:
        seconds, megabytes = zip(*(interfaces.start(command, line) for _ in range(5)), strict=True)
        return [f"{statistics.median(seconds):.2f} s", f"{statistics.median(megabytes):.0f} MB"]

    text = "비가 와서 우산을 챙겼다."
    yield ["spaCy", *medians([spacy_python, "-c", interfaces.SPACY, "1"], json.dumps([text])), ""]
    for key, flags in (("news", " --no-morphemes"), ("news fast", " --analyser fast"), ("news kiwi", "")):
        command, peak = interfaces.parse_command(everything[key]), interfaces.peak_on_file(everything[key])
        yield [f"`yeonri parse{flags}`", *medians(command, text), f"{peak:.0f} MB"]


def two_cores(interface: interfaces.Interface, workload: Workload) -> str:
    one = rate(interface(workload), workload)
    os.sched_setaffinity(0, CORES[:2])
    two = rate(interface(workload), workload)
    os.sched_setaffinity(0, CORES[:1])
    return f"{two:,.0f} ({two / one:.2f}x)"


if __name__ == "__main__":
    main()
