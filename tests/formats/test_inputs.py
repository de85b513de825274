import codecs
import json

import pytest

from yeonri.formats import inputs
from yeonri.formats.inputs import Reader
from yeonri.segmentation.sentences import Splitter

ROW = "\t_" * 8
SAMPLES = {
    "a.txt": "비가 온다.\n우산을 챙겨라.\n",
    "a.jsonl": '{"text": "비가 온다."}\n\n{"text": "우산을 챙겨라."}\n',
    "a.conllu": f"# a\n1\t비가{ROW}\n2\t온다.{ROW}\n\n1\t우산을{ROW}\n2\t챙겨라.{ROW}\n\n",
}


@pytest.fixture(params=[3, 1 << 16], ids=["tiny reads", "one read"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "LARGEST_READ", request.param)
    monkeypatch.chdir(tmp_path)

    def read(name, content, **settings):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        batches = list(Reader(splitter=Splitter(), **settings).batches([name]))
        return [item for batch in batches for item in batch.items], [p for batch in batches for p in batch.problems]

    return read


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("saved", "named"), [("utf-8", "utf-8"), ("utf-8-sig", "UTF8"), ("cp949", "cp949"), ("utf-16", "utf-16")]
)
@pytest.mark.parametrize("finish", [str, str.rstrip])
def test_files_as_people_save_them(read, name, newline, saved, named, finish):
    items, problems = read(name, finish(SAMPLES[name].replace("\n", newline)).encode(saved), encoding=named)
    assert ([item.span.text for item in items], problems) == (["비가 온다.", "우산을 챙겨라."], [])


def test_offsets_count_both_halves_of_crlf_and_not_the_bom(read):
    items, _ = read("a.txt", codecs.BOM_UTF8 + "😀 온다.\r\n간다.".encode())
    assert [item.span.start for item in items] == [0, 7]


@pytest.mark.parametrize("ending", ["간다.\n또 간다.\n".encode("cp949"), "간".encode()[:2]])
def test_a_decoding_error_names_the_place_and_keeps_what_came_before(read, ending):
    items, (problem,) = read("a.txt", "온다.\r\n또 ".encode() + ending)
    assert [item.span.text for item in items] == ["온다."]
    assert problem.startswith("a.txt:2:3: ")
    assert "--encoding cp949" in problem


def test_bad_records_are_reported_and_the_rest_are_read(read):
    lines = ['{"text": "하나"', "[1]", '{"body": "둘"}', '{"text": null}', "[" * 10_000, '{"text": "셋"}', ""]
    items, problems = read("a.jsonl", "\n".join(lines).encode() + b'{"text": "\xb0"}\n{"text": "4"}')
    assert [(item.span.text, item.line) for item in items] == [("셋", 6), ("4", 8)]
    assert [problem.split(":")[1] for problem in problems] == ["1", "2", "3", "4", "5", "7"]
    assert "--text-field" in problems[2]
    assert "'body'" in problems[2]
    assert "--encoding" in problems[5]


def test_other_fields_are_carried_as_written(read):
    line = '{"id":123456789012345678901234567890,"price":1.10,"tags":["가",{"a":null}],"body":"온다. 간다."}'
    items, _ = read("dump", line, input_format="jsonl", text_field="body")
    assert [item.source.opening.decode() for item in items] == ['{"line":1,' + line[1 : line.index('"body"')]] * 2


def test_half_an_emoji_becomes_a_replacement_character(read):
    (item,), problems = read("a.jsonl", json.dumps({"text": "😀 \\ud83d 온다\ud83d", "name": "\ude00"}))
    assert (item.span.text, item.source.fields["name"], problems) == ("😀 \\ud83d 온다\ufffd", "\ufffd", [])


def test_a_bad_block_is_reported_and_the_rest_are_read(read):
    items, problems = read(
        "a.conllu", f"1\t비{ROW}\n\n\n# a\n1\t눈\n\n1\t".encode() + b"\xff\n\n" + f"1\t해{ROW}".encode()
    )
    assert [(item.span.text, item.line) for item in items] == [("비", 1), ("해", 9)]
    assert [problem.split(":")[1] for problem in problems] == ["5", "7"]


def test_an_overlong_line_knows_its_number(read):
    items, _ = read("a.txt", f"하나\r\n\r\n{'가' * 600}\r\n둘\r\n{'나' * 600}", split="lines")
    assert [item.line for item in items if len(item.span.text) == 600] == [3, 5]
