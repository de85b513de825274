"""Old files survive, inputs are never outputs, and `--resume` goes on only with its own work."""

import errno
import gzip
import os
import subprocess

import pytest

from support.command import COMMAND, PIPES, TEXT, folder, json_lines, many, records, run, wait_until
from yeonri.parser import Parser

__all__ = ["folder"]
ROW = "\t_" * 8


@pytest.mark.parametrize("suffix", ["jsonl", "conllu"])
@pytest.mark.parametrize("kept", [0, 0.00001, 0.02, 0.7, 1])
def test_resuming_gives_the_file_that_one_run_would(folder, suffix, kept):
    (folder / "many.txt").write_text(many(5) + "가 " * 600 + "\n" + many(300), encoding="utf-8")
    (folder / "b.jsonl").write_text(
        json_lines({"text": "온\u200b다\u2028네"}, {"text": ""}, [], {"text": "간다."}), "utf-8"
    )
    output, arguments = folder / f"out.{suffix}", f"a.txt b.jsonl many.txt --split lines -o out.{suffix} --resume"
    first = run(arguments)
    whole = output.read_bytes()
    output.write_bytes(whole[: int(kept * len(whole))] + b"\0" * 9 * (kept > 0.5))
    second = run(arguments)
    assert output.read_bytes() == whole
    assert (second.exit_code, second.stderr) == (1, first.stderr)


def refused(path, arguments, stdin=""):
    before = path.read_bytes()
    result = run(f"-o {path.name} --resume {arguments}", stdin)
    return (result.exit_code, "cannot be resumed" in result.stderr, path.read_bytes()) == (1, True, before)


@pytest.mark.parametrize(("arguments", "text"), [("--scheme ud", many(9)), ("", many(3)), ("", many(3) + TEXT * 9)])
def test_another_job_cannot_be_resumed(folder, arguments, text):
    run("-o out.jsonl", many(6))
    with (folder / "out.jsonl").open("ab") as file:
        file.write(b'{"text"')
    assert refused(folder / "out.jsonl", arguments, text)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gold.conllu", f"# sent_id = 1\r\n# text = 비가 온다.\r\n1\t비가{ROW}\r\n\r\n"),
        ("gold.conllu", "# my notes"),
        ("gold.jsonl", '{"text":"비가 온다."}'),
        ("gold.jsonl", "\0\0\0"),
    ],
)
@pytest.mark.parametrize("text", [TEXT, ""])
def test_resuming_never_cuts_what_it_did_not_write(folder, name, content, text):
    (folder / name).write_bytes(content.encode())
    assert refused(folder / name, "", text)


@pytest.mark.parametrize("suffix", ["jsonl", "conllu"])
@pytest.mark.parametrize(("old", "new"), [("2번째 손님", "2번째 친구"), ('"id": 2', '"id": 9')])
def test_resuming_notices_any_record_that_was_edited(folder, suffix, old, new):
    lines = json_lines(*({"id": number, "text": text} for number, text in enumerate(many(5).splitlines())))
    run(f"--text-field text -o out.{suffix}", lines)
    assert refused(folder / f"out.{suffix}", "--text-field text", lines.replace(old, new))


@pytest.mark.parametrize(("old", "new"), [("\t2번째\t", "\t둘째\t"), ("note = 2", "note = 9"), ("Mark=2", "Mark=9")])
def test_resuming_notices_an_edited_treebank(folder, old, new):
    blocks = "".join(f"# note = {n}\n1\t{n}번째{ROW[:-1]}Mark={n}\n2\t손님{ROW}\n\n" for n in range(5))
    for _ in range(2):
        assert run("--input-format conllu -o out.conllu --resume", blocks).exit_code == 0
    assert refused(folder / "out.conllu", "--input-format conllu", blocks.replace(old, new))


def test_a_second_run_into_one_file_is_refused(folder):
    output = folder / "out.jsonl"
    with subprocess.Popen([*COMMAND, "--split", "lines", "-o", output, "--resume"], **PIPES) as first:
        first.stdin.write(many(1).encode())
        first.stdin.flush()
        wait_until(lambda: output.exists() and output.stat().st_size)
        for flag in ("--resume", ""):
            result = run(f"--split lines -o out.jsonl {flag}", many(2))
            assert (result.exit_code, "another run" in result.stderr) == (1, True)
    assert len(records(output.read_bytes())) == 1


@pytest.mark.parametrize("suffix", ["jsonl", "conllu", "txt", "svg", "jsonl.gz", "csv", "parquet"])
def test_a_run_without_a_result_leaves_the_folder_as_it_was(folder, suffix):
    (folder / "b.jsonl").write_text(json_lines({"body": "온다."}), encoding="utf-8")
    (folder / f"old.{suffix}").write_text("good")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert [run(f"b.jsonl -o {name}.{suffix}").exit_code for name in ("old", "new")] == [1, 1]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_empty_input_empties_the_output(folder):
    (folder / "out.jsonl").write_text("old")
    assert (run("-o out.jsonl").exit_code, (folder / "out.jsonl").read_text()) == (0, "")


def test_a_replaced_file_keeps_its_mode_and_its_link(folder):
    (folder / "real.gz").write_text("old")
    (folder / "real.gz").chmod(0o600)
    (folder / "out.jsonl.gz").symlink_to("real.gz")
    run("a.txt -o out.jsonl.gz")
    assert len(records(gzip.decompress((folder / "real.gz").read_bytes()))) == 2
    assert (folder / "real.gz").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "arguments",
    [
        "--user-dictionary words.tsv -o words.tsv",
        "-o link.txt",
        "--model model -o model/manifest.json --format jsonl",
        "--server localhost:1 --tls-ca words.tsv -o words.tsv",
    ],
)
def test_no_input_is_an_output(folder, arguments):
    (folder / "model").mkdir()
    for name in ("words.tsv", "model/manifest.json"):
        (folder / name).write_text("갓생\tNNG\n", encoding="utf-8")
    os.link(folder / "a.txt", folder / "link.txt")
    result = run(f"a.txt {arguments}")
    assert (result.exit_code, "would overwrite" in result.stderr) == (2, True)


def test_a_shell_cannot_append_the_results_to_the_input(folder):
    with (folder / "a.txt").open("ab") as file:
        done = subprocess.run([*COMMAND, "a.txt"], stdout=file, stderr=subprocess.PIPE)
    assert (done.returncode, (folder / "a.txt").read_bytes()) == (2, TEXT.encode())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("name", ["jsonl", "jsonl.gz", "jsonl.zst", "csv", "xlsx", "parquet"])
def test_a_full_disk_is_blamed_on_the_output_that_is_on_it(name):
    result = run(f"a.txt --format {name} -o /dev/full")
    assert (result.exit_code, result.stderr) == (1, "Error: /dev/full: No space left on device\n")


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (OSError(errno.ENOSPC, "No space left"), "Error: No space left (in "),
        (OSError(errno.ENOSPC, "No space left", "/cache/x"), "Error: /cache/x: No space left"),
        (EOFError("Ran out of input"), "Ran out of input"),
    ],
)
def test_an_error_elsewhere_is_not_blamed_on_the_output(monkeypatch, error, shown):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(Parser, "parse_batch", fail)
    result = run("a.txt")
    assert (result.exit_code, shown in result.stderr) == (1, True)
    assert "standard output" not in result.stderr
