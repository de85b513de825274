"""A folder of shards to a folder of shards."""

import gzip
import os
import signal
import subprocess

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.command import COMMAND, PIPES, folder, json_lines, many, records, run, wait_until

__all__ = ["folder"]
SHARDS = "in -o out --split lines --processes 1"


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


def shown(folder):
    """The files that someone who lists the output sees, with what would change if they were written again."""
    paths = (path for path in (folder / "out").rglob("*") if path.is_file() and ".yeonri" not in path.parts)
    return {str(path.relative_to(folder / "out")): (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def test_each_shard_keeps_its_name_and_format_and_a_damaged_one_costs_only_itself(folder):
    lines = json_lines(*({"id": number, "text": text} for number, text in enumerate(many(300).splitlines())))
    for name in ("2024/a.jsonl.gz", "cut.jsonl.gz", ".hidden.jsonl", "README.md", "_SUCCESS"):
        save(folder / "in" / name, lines)
    save(folder / "in/b.txt", many(2))
    save(folder / "in/broken.parquet", "PAR1")
    pq.write_table(pa.table({"text": ["비가 온다.", None]}), folder / "in/c.parquet")
    os.truncate(folder / "in/cut.jsonl.gz", (folder / "in/cut.jsonl.gz").stat().st_size - 20)

    result = run("in -o out --split lines --processes 2")
    assert result.exit_code == 1
    assert "Shards: 3 written, 2 failed" in result.stderr
    assert all(name in result.stderr for name in ("in/cut.jsonl.gz", "in/broken.parquet", "README.md"))
    first = shown(folder)
    assert first.keys() == {"2024/a.jsonl.gz", "b.jsonl", "c.parquet"}
    alone = run("in/2024/a.jsonl.gz --split lines --format jsonl")
    assert records(gzip.decompress((folder / "out/2024/a.jsonl.gz").read_bytes())) == records(alone)
    assert [len(row) for row in pq.read_table(folder / "out/c.parquet")["sentences"].to_pylist()] == [1, 0]

    save(folder / "in/cut.jsonl.gz", lines)
    (folder / "in/broken.parquet").unlink()
    result = run(SHARDS)
    assert (result.exit_code, "Shards: 1 written, 3 already done" in result.stderr) == (0, True)
    assert first.items() < shown(folder).items()


def test_a_repeat_keeps_only_what_this_input_and_these_settings_would_give(folder):
    for name in ("edited", "touched", "cut", "lost", "gone"):
        save(folder / f"in/{name}.txt", many(2))
    save(folder / "in/flawed.jsonl", json_lines({"text": "온다."}, []))
    assert run(SHARDS).exit_code == 1
    first = shown(folder)

    save(folder / "in/edited.txt", many(2).replace("손님", "친구"))
    save(folder / "in/touched.txt", many(2))
    os.truncate(folder / "out/cut.jsonl", 10)
    (folder / "out/lost.jsonl").unlink()
    (folder / "in/gone.txt").unlink()
    result = run(SHARDS)
    assert {name for name, _ in shown(folder).items() - first.items()} == {"edited.jsonl", "cut.jsonl", "lost.jsonl"}
    assert "out/edited.jsonl: made from other input" in result.stderr
    assert "also holds out/gone.jsonl" in result.stderr
    assert (result.exit_code, "in/flawed.jsonl had 1 problem" in result.stderr) == (1, True)

    (folder / "in/cut.txt").write_bytes(b"\xff")
    result = run(f"{SHARDS} --scheme ud")
    assert "made with other settings (scheme)" in result.stderr
    assert "the old out/cut.jsonl is out of date" in result.stderr
    assert "upos" in records((folder / "out/touched.jsonl").read_bytes())[0]["words"][0]


def test_shards_inside_the_input_folder_are_not_read_back(folder):
    assert run(". -o parsed --split lines --format conllu.gz").stderr.endswith("Shards: 1 written\n")
    assert run(". -o parsed --split lines --format conllu.gz").stderr == "Shards: 1 already done\n"
    assert gzip.decompress((folder / "parsed/a.conllu.gz").read_bytes()).startswith(b"# sent_id = 1\n")


def test_two_inputs_cannot_share_a_shard(folder):
    save(folder / "a.jsonl", "")
    result = run("a.txt a.jsonl -o out/")
    assert (result.exit_code, "both" in result.stderr, (folder / "out").exists()) == (2, True, False)


def test_what_would_fail_every_shard_is_said_once(folder):
    for name in "abc":
        save(folder / f"in/{name}.txt", many(1))
    result = run(f"{SHARDS} --scheme penn")
    assert (result.exit_code, result.stderr.count("unknown scheme")) == (1, 1)


def test_a_folder_can_go_to_one_file(folder):
    save(folder / "in/b.txt", "간다.")
    save(folder / "in/a/c.txt.gz", "온다.")
    assert [(row["file"], row["text"]) for row in records(run("in --format jsonl"))] == [
        ("in/b.txt", "간다."),
        ("in/a/c.txt.gz", "온다."),
    ]


@pytest.fixture
def started(folder):
    """A run that is well into a long shard, with a short one to come, and its worker."""
    save(folder / "in/long.txt", many(500_000))
    save(folder / "in/short.txt", many(1))
    draft = folder / "out/.long.jsonl.part"
    with subprocess.Popen([*COMMAND, *SHARDS.split()], start_new_session=True, **PIPES) as process:
        wait_until(lambda: draft.exists() and draft.stat().st_size)
        (worker,) = (child for child in psutil.Process(process.pid).children() if "spawn_main" in str(child.cmdline()))
        yield process, worker
        process.kill()


def test_a_worker_that_is_killed_costs_only_its_shard(folder, started):
    process, worker = started
    worker.kill()
    assert b"in/long.txt: no shard was written: its process was ended by signal 9" in process.stderr.read()
    assert (process.wait(), shown(folder).keys()) == (1, {"short.jsonl"})


def test_ctrl_c_leaves_no_part_of_a_shard(folder, started):
    process, _ = started
    os.killpg(process.pid, signal.SIGINT)
    assert (process.stderr.read(), process.wait()) == (b"Interrupted: repeat the command to go on\n", 130)
    assert not shown(folder)


def test_workers_do_not_outlive_the_command(folder, started):
    process, _ = started
    process.kill()
    assert process.stderr.read() == b""  # it ends when the last of them has
    assert not shown(folder)
