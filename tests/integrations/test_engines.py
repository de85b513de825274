"""Each engine starts once, for `job.py`."""

from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import yeonri
from support.engines import run_isolated
from support.tools import tool
from yeonri.integrations.workers import for_workers

TEXTS = ["철수는 어제 서울에 갔다.\n😀 비가 온다.", None, "", "가 " * 600, "영희가 삼성전자에 들어갔다."] * 15 + [
    None
] * 25
TABLE = pa.table({"id": [f"{number:03}" for number in range(100)], "label": range(100), "text": TEXTS})


@pytest.fixture(scope="module", params=["ray", "spark"])
def job(request, tmp_path_factory):
    if request.param == "spark":
        tool("java")
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "shards").mkdir()
    for start in range(0, 100, 25):
        pq.write_table(TABLE[start : start + 25], folder / "shards" / f"{start}.parquet")
    return SimpleNamespace(
        folder=folder, printed=run_isolated(Path(__file__).with_name("job.py"), request.param, folder)
    )


@pytest.mark.parametrize(
    ("name", "rows", "split"), [("documents", "documents", "lines"), ("parsed", "entities", "auto")]
)
def test_results_equal_a_local_run_s_though_a_worker_was_killed(job, parser, name, rows, split):
    local = parser.parse_table(TABLE, "text", rows=rows, morphemes=False, split=split)
    local = local.select([column for column in local.column_names if column != "row"])
    result = pq.read_table(job.folder / name).sort_by("id")
    assert (job.folder / "killed").exists()
    assert result.schema.types == local.schema.types
    assert result.to_pylist() == local.to_pylist()


def test_a_worker_loads_the_model_once(job):
    tasks = [tuple(line.split()) for line in (job.folder / "tasks").read_text().splitlines()]
    assert max(Counter(tasks).values()) > 1
    assert len(set(tasks)) == len({process for process, _ in tasks})


def test_a_wrong_column_is_refused_before_the_job_runs(job):
    assert "no column 'wrong': the columns are 'id', 'label', 'text'" in job.printed


def test_a_task_has_one_thread_unless_it_is_given_more():
    parser = for_workers(yeonri.load(scheme="ud"))
    assert (parser.threads, parser.options.scheme, for_workers(None).threads) == (1, "ud", 1)
    assert for_workers(yeonri.load(threads=3)).threads == 3
