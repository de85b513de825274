"""Every interface on every kind of text, beside spaCy in the same run, as Markdown tables.

    python benchmarks/speed.py DATA --spacy-python PYTHON

DATA holds klue-ner-dev.tsv, for news and chat; wikipedia.txt, with a blank line between articles; and sentences.txt,
with 100,000 sentences, one a line. No process sees a sentence twice. Everything, servers and clients included, is
pinned to one core, except in the table for two. It needs Linux and the extras `dev` and `triton`.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))  # the tests' helpers start the servers

import speed_interfaces as interfaces
from speed_stages import stages
from speed_workloads import Workload, workloads

CORES = sorted(os.sched_getaffinity(0))
TABLES = ("headline", "interfaces", "stages", "cores", "start")


def rate(interface: AbstractContextManager[interfaces.Call], workload: Workload) -> float:
    """Sentences a second, after a warm-up on other text."""
    with interface as call:
        call(workload.warm_up)
        started = time.perf_counter()
        for texts in workload.calls:
            call(texts)
        return workload.sentences / (time.perf_counter() - started)


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("data", type=Path)
    command.add_argument("--spacy-python", default=sys.executable, help="a Python that has ko_core_news_lg")
    command.add_argument("--table", action="append", choices=TABLES, help="all by default")
    command.add_argument("--only", default="", help="time just the workloads whose name holds this")
    command.add_argument("--bulk", type=int, default=100_000, help="sentences in the largest workload")
    settings = command.parse_args()
    everything = workloads(settings.data, settings.bulk)
    chosen = [workload for workload in everything.values() if settings.only in workload.name]
    wanted, spacy_rates = settings.table or TABLES, dict[str, float]()
    os.sched_setaffinity(0, CORES[:1])

    def beside_spacy(workload: Workload, ours: float) -> str:
        return f"{ours:,.0f} ({ours / spacy(workload):.1f}x)"

    def spacy(workload: Workload) -> float:
        if workload.text not in spacy_rates:
            spacy_rates[workload.text] = rate(interfaces.spacy(settings.spacy_python, workload), workload)
        return spacy_rates[workload.text]

    def row(workload: Workload, columns: Iterable[interfaces.Interface]) -> list[str]:
        return [
            workload.name,
            f"{spacy(workload):,.0f}",
            *(beside_spacy(workload, rate(c(workload), workload)) for c in columns),
        ]

    if "headline" in wanted:
        bulk = everything["bulk"]
        seconds, megabytes = interfaces.command_on_file(bulk)
        result = [f"{spacy(bulk):,.0f}", beside_spacy(bulk, bulk.sentences / seconds), f"{megabytes:.0f} MB"]
        title = "`yeonri parse --split lines --no-morphemes --threads 1 --format jsonl FILE`, start-up excluded"
        table(title, ["spaCy", "Yeonri", "Peak memory"], [result])
    if "interfaces" in wanted:
        rows = (row(workload, interfaces.ALL.values()) for workload in chosen)
        table("Sentences a second on one core", ["Workload", "spaCy", *interfaces.ALL], rows)
    if "stages" in wanted:
        spent = {workload.name: stages(workload) for workload in chosen}
        names = list(next(iter(spent.values())))
        table(
            "Microseconds a sentence",
            ["Workload", *names],
            ([n, *(f"{t:,.0f}" for t in own.values())] for n, own in spent.items()),
        )
    if "cores" in wanted and len(CORES) > 1:
        columns = ("Library", "Command line", "gRPC stream")
        rows = (
            [everything[key].name, *(two_cores(interfaces.ALL[name], everything[key]) for name in columns)]
            for key in ("bulk", "documents")
        )
        table("Sentences a second on two cores, and against one", ["Workload", *columns], rows)
    if "start" in wanted:
        starts = interfaces.starts(settings.spacy_python)
        table("Start to first result", list(starts), [[median_seconds(start) for start in starts.values()]])


def two_cores(interface: interfaces.Interface, workload: Workload) -> str:
    one = rate(interface(workload), workload)
    os.sched_setaffinity(0, CORES[:2])
    two = rate(interface(workload), workload)
    os.sched_setaffinity(0, CORES[:1])
    return f"{two:,.0f} ({two / one:.2f}x)"


def median_seconds(run: Callable[[], float]) -> str:
    return f"{statistics.median(run() for _ in range(5)):.2f} s"


if __name__ == "__main__":
    main()
