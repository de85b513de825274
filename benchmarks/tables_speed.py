"""Parquet, folders of shards, Ray and Spark, beside spaCy in the same run, as Markdown tables.

    python benchmarks/tables_speed.py SENTENCES --spacy-python PYTHON

SENTENCES has 50,000 sentences, one a line. Each becomes a row. Everything, Ray's and Spark's own processes included,
is pinned to one core unless a row says two. Start-up is the time of the same job on a few rows, and is subtracted.
It needs Linux, Java and the extras `dev`, `triton`, `ray` and `spark`.
"""

import argparse
import os
import select
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))  # the tests' helpers start the engines

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import speed_interfaces as interfaces
from speed import CORES, rate
from speed_workloads import Workload
from tables import publish

import yeonri
from support.engines import local_ray, local_spark, run_isolated

SHARDS, FEW = 4, 40
SPACY_SHARE = 10
"""spaCy gets every tenth sentence."""
TREES = ("--no-morphemes",)
JOBS = {
    "trees and entities": TREES,
    "with `fast` morphemes": ("--analyser=fast",),
    "`--rows predicates`, with `fast`": ("--analyser=fast", "--rows=predicates"),
}


class Run(NamedTuple):
    seconds: float
    megabytes: float = 0
    """The peak, summed over its processes."""
    written: int = 0
    """In bytes."""


def save(texts: list[str], folder: Path) -> None:
    """As `all.parquet`, and as `shards`."""
    table = pa.table({"id": range(len(texts)), "text": texts})
    (folder / "shards").mkdir(parents=True)
    pq.write_table(table, folder / "all.parquet")
    for shard in range(SHARDS):
        pq.write_table(table.take(list(range(shard, len(texts), SHARDS))), folder / "shards" / f"{shard}.parquet")


def command(name: str, flags: tuple[str, ...], inputs: Path) -> Run:
    with TemporaryDirectory() as folder:
        arguments = [str(inputs / name), "--split=lines", *flags, f"--output={folder}/{name}"]
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen([sys.executable, "-m", "yeonri", "parse", *arguments], env=interfaces.ONE_THREAD)
        family, ended = psutil.Process(process.pid), os.pidfd_open(process.pid)
        while not select.select([ended], [], [], 0.5)[0]:
            with suppress(psutil.Error):
                peak = max(peak, sum(member.memory_info().rss for member in [family, *family.children(True)]))
        seconds = time.perf_counter() - started
        os.close(ended)
        if process.wait():
            raise SystemExit(f"yeonri parse {' '.join(arguments)} failed")
        return Run(seconds, peak / 1e6, sum(path.stat().st_size for path in Path(folder).rglob("*.parquet")))


def without_start_up(job: Callable[[Path], Run], folder: Path, size: str = "bulk") -> Run:
    start_up = min(job(folder / "few").seconds for _ in range(2))
    run = job(folder / size)
    return run._replace(seconds=run.seconds - start_up)


def on_engine(engine: str, folder: Path) -> float:
    """Seconds from Parquet shards to Parquet shards, after a job that warms the engine."""
    parser = yeonri.load(split="lines", morphemes=False)

    def seconds(convert: Callable[[str, str], object]) -> float:
        def job(inputs: Path) -> Run:
            started = time.perf_counter()
            convert(str(inputs / "shards"), f"{mkdtemp(dir=folder)}/parsed")
            return Run(time.perf_counter() - started)

        job(folder / "warm-up")
        return without_start_up(job, folder).seconds

    if engine == "Ray":
        from yeonri.integrations.ray import parse_dataset

        with local_ray(1) as ray:
            read = partial(ray.data.read_parquet, override_num_blocks=SHARDS)
            return seconds(lambda path, to: parse_dataset(read(path), "text", parser=parser).write_parquet(to))
    from yeonri.integrations.spark import parse_dataframe

    with local_spark(1) as spark:
        return seconds(
            lambda path, to: parse_dataframe(spark.read.parquet(path), "text", parser=parser).write.parquet(to)
        )


def measure(texts: list[str], spacy_python: str, folder: Path) -> None:
    count, sample = len(texts), texts[::SPACY_SHARE]
    for size, rows in {"few": texts[:FEW], "warm-up": sample, "bulk": texts, "tenfold": texts * 10}.items():
        save(rows, folder / size)
    os.sched_setaffinity(0, CORES[:1])
    workload = Workload("rows", "rows", [sample], len(sample), texts[1::SPACY_SHARE][:200])
    spacy = rate(interfaces.spacy(spacy_python, workload), workload)

    def beside_spacy(seconds: float) -> list[str]:
        return [f"{count / seconds:,.0f}", f"{count / seconds / spacy:.1f}x"]

    runs = {name: without_start_up(partial(command, "all.parquet", flags), folder) for name, flags in JOBS.items()}
    parquet = ([f"Parquet to Parquet, {name}", *beside_spacy(run.seconds)] for name, run in runs.items())
    publish("parquet", ["One core", "Sentences a second", "Against spaCy"], [["spaCy", f"{spacy:,.0f}", ""], *parquet])
    hours = {name: run.seconds / count * 1e9 / 3600 for name, run in runs.items()}
    publish(
        "billion",
        ["A billion sentences", "Core-hours", "Minutes on 64 cores", "Parquet written"],
        (
            [
                name[0].upper() + name[1:],
                f"{hours[name]:.0f}",
                f"{hours[name] * 60 / 64:.0f}",
                f"{run.written / count:.0f} GB",
            ]
            for name, run in runs.items()
        ),
    )

    if len(CORES) > 1:
        shards = partial(command, "shards", TREES)
        one = without_start_up(shards, folder)
        os.sched_setaffinity(0, CORES[:2])
        two, tenfold = without_start_up(shards, folder), without_start_up(shards, folder, "tenfold")
        os.sched_setaffinity(0, CORES[:1])
        cases = (("One core", 1, one), ("Two cores", 1, two), ("Two cores", 10, tenfold))
        publish(
            "shards",
            [f"A folder of {SHARDS} shards", "Sentences", "Sentences a second", "Against one core", "Peak memory"],
            (
                [
                    name,
                    f"{times * count:,}",
                    f"{times * count / run.seconds:,.0f}",
                    f"{times * one.seconds / run.seconds:.2f}x",
                    f"{run.megabytes:,.0f} MB",
                ]
                for name, times, run in cases
            ),
        )

    local = next(iter(runs.values())).seconds
    script = Path(__file__).resolve()
    engines = ((name, float(run_isolated(script, folder, "--engine", name).split()[-1])) for name in ("Ray", "Spark"))
    publish(
        "engines",
        ["One core", "Sentences a second", "Against spaCy", "Against `yeonri parse`"],
        ([name, *beside_spacy(seconds), f"{local / seconds:.0%}"] for name, seconds in engines),
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("sentences", type=Path)
    arguments.add_argument("--spacy-python", default=sys.executable, help="a Python that has ko_core_news_lg")
    arguments.add_argument("--bulk", type=int, default=50_000, help="sentences to use")
    arguments.add_argument("--engine", help=argparse.SUPPRESS)  # this program again, in a network namespace
    settings = arguments.parse_args()
    if settings.engine:
        print(on_engine(settings.engine, settings.sentences))
        return
    lines = settings.sentences.read_text(encoding="utf-8").splitlines()
    with TemporaryDirectory() as folder:
        texts = list(dict.fromkeys(filter(None, map(str.strip, lines))))[: settings.bulk]
        measure(texts, settings.spacy_python, Path(folder))


if __name__ == "__main__":
    main()
