import json
import os
import pty
import signal
import subprocess
import sys
import termios
import time
from contextlib import suppress
from xml.etree import ElementTree

import pytest

from support.command import COMMAND, PIPES, TEXT, folder, json_lines, many, records, run, wait_until

__all__ = ["folder"]


@pytest.mark.parametrize("threads", [1, 3])
def test_it_gives_what_the_library_does(parser, threads):
    text = TEXT + many(1500)
    result = run(f"--format jsonl --scheme ud --decoder graph --morphemes --threads {threads}", text.encode())
    assert (result.exit_code, result.stderr) == (0, "")
    assert records(result) == [s.to_dict() for s in parser.parse(text, scheme="ud", decoder="graph")]


def test_formats(folder):
    assert "NP_SBJ" in run("a.txt").stdout
    assert "\x1b" not in run("a.txt").stdout
    assert len(ElementTree.fromstring(run("a.txt --format svg").stdout).findall("{*}svg")) == 2
    assert run("a.txt -o out.conllu").stdout == ""
    assert (folder / "out.conllu").read_text("utf-8").startswith("# sent_id = 1\n# text = 비가 온다.\n")


@pytest.mark.parametrize("name", ["tree", "jsonl", "conllu"])
def test_empty_input(name):
    result = run(f"--format {name}")
    assert (result.exit_code, result.output) == (0, "")


def test_several_files_are_named_and_numbered_together():
    found = records(run("a.txt - --format jsonl", "눈이 온다."))
    assert [(record["file"], record["start"]) for record in found] == [("a.txt", 0), ("a.txt", 7), ("<stdin>", 0)]
    assert '# source = {"file":"<stdin>"}\n# sent_id = 3\n' in run("a.txt - --format conllu", "눈이 온다.").stdout


def test_conllu_that_is_parsed_again_comes_back_the_same():
    first = run("a.txt --scheme ud --format conllu").stdout
    assert run("--input-format conllu --scheme ud --format conllu", first).stdout == first


def test_a_bad_record_fails_the_run_but_not_its_neighbours():
    result = run("--text-field body --format jsonl", '{"id": 1, "body": "온다."}\nnonsense\n{"id": 3, "body": "간다."}')
    assert [(record["id"], record["text"]) for record in records(result)] == [(1, "온다."), (3, "간다.")]
    assert result.exit_code == 1
    assert "<stdin>:2: " in result.stderr


@pytest.mark.parametrize("line", ["가 " * 600, "가" * 300_000], ids=["words", "characters"])
def test_an_overlong_line_gets_its_own_error(line):
    result = run("--split lines --format jsonl", f"온다.\n\n{line}\n간다.\n")
    before, refused, after = records(result)
    assert (before["text"], after["text"], after["start"]) == ("온다.", "간다.", len(line) + 6)
    assert "over the limit" in refused["error"]
    assert f"<stdin>:3: {refused['error']}" in result.stderr
    assert result.exit_code == 1


def test_encodings(folder):
    (folder / "old.txt").write_bytes(TEXT.encode("cp949"))
    result = run("old.txt a.txt --format jsonl")
    assert (result.exit_code, len(records(result))) == (1, 2)
    assert "old.txt:1:1: " in result.stderr
    assert run("old.txt --encoding cp949").stdout == run("a.txt").stdout


def test_user_dictionary(folder):
    (folder / "words.tsv").write_text("갓생살이\tNNG\n", encoding="utf-8")
    assert "갓생살이/NNG" in run("--morphemes --user-dictionary words.tsv", "갓생살이를 한다.").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt", "missing.txt"),
        ("a.txt -o out.json", "--format jsonl"),
        ("a.txt -o out.html", ".html files are not written"),
        ("a.txt -o out.parquet.gz", "compressed already"),
        ("a.txt --format yaml", "--format"),
        ("a.txt -o out.conllu --rows words", "--rows"),
        ("a.txt -o out.csv --rows predicates", "--no-morphemes"),
        ("a.txt -o out.jsonl.gz --resume", "uncompressed"),
        ("a.txt --processes 2", "folder"),
        ("- -o out/", "not a file"),
        (". -o .", "holds inputs"),
        ("a.txt --server localhost:1 --analyser kiwi", "--analyser"),
        ("a.txt --encoding hex", "not an encoding"),
        ("a.txt --scheme penn", "unknown scheme"),
        ("a.txt --model nowhere", "not a model folder"),
        ("a.txt --resume", "--output"),
        ("a.txt -o nowhere/out.jsonl", "nowhere/out.jsonl"),
        ("a.txt -o ./a.txt", "overwrite"),
        ("a.txt --server localhost:1 --model m", "--model"),
        ("a.txt --tls", "--server"),
    ],
)
def test_mistakes_are_explained(folder, arguments, message):
    result = run(arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert (folder / "a.txt").read_bytes() == TEXT.encode()


@pytest.mark.parametrize("name", ["report.pdf", "old.XLS", "dump.tar.gz"])
def test_a_format_that_is_not_read_is_refused_by_name(folder, name):
    (folder / name).write_text("비가 온다.", encoding="utf-8")
    result = run(name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert name in result.stderr
    assert "--input-format" in result.stderr


def test_json_lines_on_standard_input_are_not_taken_for_prose():
    line = json_lines({"text": "비가 온다."})
    result = run("", line)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "--input-format jsonl" in result.stderr
    assert records(run("--input-format jsonl --format jsonl", line))[0]["text"] == "비가 온다."
    assert records(run("--input-format text --split lines --format jsonl", line))[0]["text"] == line.strip()


def test_a_blank_record_keeps_its_place():
    lines = json_lines({"id": 1, "text": " "}, {"id": 2, "text": "온다."}, {"id": 3, "text": None})
    result = run("--text-field text --format jsonl", lines)
    assert [(row["id"], len(row["words"]), "error" in row) for row in records(result)] == [
        (1, 0, False),
        (2, 1, False),
        (3, 0, False),
    ]
    for name in ("tree", "conllu", "svg"):
        assert run(f"--text-field text --format {name}", lines).exit_code == 0


def test_a_row_for_each_record(parser):
    lines = json_lines({"id": 1, "body": TEXT, "sentences": 2}, {"id": 2, "body": ""}, {"id": 3, "body": many(200)})
    first, blank, long = records(run("--text-field body --rows documents", lines))
    sentences = [sentence.to_dict() for sentence in parser.parse(TEXT, morphemes=False)]
    assert first == {"line": 1, "id": 1, "input_sentences": 2, "body": TEXT, "sentences": sentences}
    assert (blank["id"], blank["sentences"], len(long["sentences"])) == (2, [], 200)


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_slow_pipe_is_answered_at_once_and_ctrl_c_is_quiet(threads):
    with subprocess.Popen([*COMMAND, "--format", "jsonl", "--threads", threads], **PIPES) as process:
        for line in ("비가 온다.", "정말 좋아요"):
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["text"] == line
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"Interrupted\n")


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_closed_pipe_is_quiet(folder, threads):
    (folder / "many.txt").write_text(many(20_000), encoding="utf-8")
    with subprocess.Popen([*COMMAND, "many.txt", "--threads", threads], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (141, b"")


def test_a_terminal_sees_progress(folder):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with subprocess.Popen([*COMMAND, "-o", "out.jsonl"], stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        process.stdin.write("비가 온다.\n".encode())
        process.stdin.flush()
        wait_until(lambda: (folder / "out.jsonl").exists() and (folder / "out.jsonl").stat().st_size)
        time.sleep(1)  # the bar appears only once a job has proved long
        process.communicate("눈이 온다.\n".encode())
    shown = b""
    with suppress(OSError):
        while data := os.read(screen, 4096):
            shown += data
    os.close(screen)
    assert b"2 sentences" in shown


def test_given_sentences_without_morphemes_import_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--split", "lines"]
    result = subprocess.run(command, input="뭐 해 나 심심해\n".encode(), capture_output=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"kiwipiepy", "torch", "grpc", "tqdm", "pyarrow"}


def test_without_the_tables_extra(folder):
    script = """if True:
        import sys
        from click.testing import CliRunner
        from yeonri.cli import main
        sys.modules["pyarrow"] = None
        for flags in ("-o a.jsonl.gz --rows documents", "-o a.csv", "-o a.jsonl.zst", "--rows words"):
            result = CliRunner().invoke(main, f"parse a.txt --no-morphemes --split lines {flags}".split())
            print(result.exit_code, ".[tables]" in result.stderr)
    """
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert shown.splitlines() == ["0 False", "1 True", "1 True", "1 True"]
