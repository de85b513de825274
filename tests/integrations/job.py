"""python job.py ENGINE FOLDER: parse FOLDER/shards into `documents`, losing a worker, and run the docs' example."""

import os
import re
import signal
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq

import yeonri
from support.engines import local_ray, local_spark
from support.tools import ROOT

engine, folder = sys.argv[1], Path(sys.argv[2])
os.chdir(folder)


class Watched:
    """A parser that notes each task, and whose process is killed, once, part of the way through one."""

    def __init__(self, parser):
        self.parser, self.setup, self.threads = parser, parser.setup, parser.threads

    def parse_many(self, texts):
        with open(folder / "tasks", "a") as tasks:
            print(os.getpid(), vars(self.parser).setdefault("load", uuid.uuid4()), file=tasks)
        for number, document in enumerate(self.parser.parse_many(texts)):
            if number == 20:
                with suppress(FileExistsError):
                    (folder / "killed").touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
            yield document


def run(table, parse, write):
    try:
        parse(table, "wrong")
    except yeonri.InputError as error:
        print(error)
    parser = yeonri.load(threads=1, morphemes=False, split="lines")
    write(parse(table, "text", parser=Watched(parser)), str(folder / "documents"))
    examples = re.findall(r"(?ms)^```py\n(.*?)^```$", (ROOT / "docs/clusters.md").read_text("utf-8"))
    exec(next(code for code in examples if f"integrations.{engine}" in code), {})


if engine == "ray":
    from yeonri.integrations.ray import parse_dataset

    with local_ray(1) as ray:
        shards = ray.data.from_arrow([pq.read_table(path) for path in sorted(folder.glob("shards/*"))])  # a task each
        run(shards, parse_dataset, ray.data.Dataset.write_parquet)
else:
    from yeonri.integrations.spark import parse_dataframe

    with local_spark(1) as spark:
        spark.conf.set("spark.sql.files.minPartitionNum", 100)
        run(spark.read.parquet(str(folder / "shards")), parse_dataframe, lambda frame, path: frame.write.parquet(path))
