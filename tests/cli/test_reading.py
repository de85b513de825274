import bz2
import codecs
import gzip
import json
import lzma

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yeonri.cli.parse import reading
from yeonri.cli.parse.files import input_files
from yeonri.cli.parse.settings import Settings, Target
from yeonri.formats.inputs import Readers, Source
from yeonri.formats.names import Kind
from yeonri.options import Options
from yeonri.segmentation.sentences import Splitter

ROW = "\t_" * 8
SAMPLES = {
    "a.txt": "비가 온다.\n우산을 챙겨라.\n",
    "a.jsonl": '{"text": "비가 온다."}\n\n{"text": "우산을 챙겨라."}\n',
    "a.json": '{"text": "비가 온다."}\n{"text": "우산을 챙겨라."}\n',
    "b.json": '[\n  {"text": "비가 온다."},\n  {"text": "우산을 챙겨라."}\n]\n',
    "c.json": '{\n  "text": "비가 온다. 우산을 챙겨라."\n}\n',
    "a.conllu": f"# a\n1\t비가{ROW}\n2\t온다.{ROW}\n\n1\t우산을{ROW}\n2\t챙겨라.{ROW}\n\n",
}

PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.fixture(params=[3, 1 << 16], ids=["tiny reads", "one read"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "READ_SIZE", request.param)
    monkeypatch.chdir(tmp_path)

    def read(name, content, *, input_format=None, split="auto", rows="sentences", **settings):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        target = Target(None, Kind("jsonl"), rows)
        reader = reading.Reader(Settings(options=Options(split=split), **settings), Splitter(), target)
        batches = list(reader.batches(input_files([name], input_format, records=False, output=None)))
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
    lines = ['{"text": "하나"', "[1]", '{"body": "둘"}', '{"text": 4}', "[" * 10_000, '{"text": "셋"}', ""]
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


@pytest.mark.parametrize(
    ("before", "kept"),
    [
        ("비가 온다. 눈이 온다. ", ["비가 온다.", "눈이 온다."]),
        ("배송이 빨라요\n", ["배송이 빨라요"]),
        ("그가 “비가 온다. 눈도\n온", ["그가 “비가 온다.", "눈도"]),
        ("1. ", []),
    ],
)
@pytest.mark.parametrize("rows", ["sentences", "documents"])
def test_a_bad_byte_spares_the_sentences_that_were_still_held(read, before, kept, rows):
    items, (_,) = read("a.txt", before.encode() + b"\xff", rows=rows)
    assert " ".join(item.span.text for item in items) == " ".join(kept)


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_joined_and_cut_short(read, suffix):
    data = PACKERS[suffix](SAMPLES["a.jsonl"].encode())
    items, problems = read(f"a.jsonl.{suffix.upper()}", data * 2)
    assert (len(items), problems) == (4, [])
    for damaged in (data[:-3], b"plain text"):
        _, (problem,) = read(f"a.jsonl.{suffix}", damaged)
        assert problem.startswith(f"a.jsonl.{suffix}: this .{suffix} file is damaged")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (SAMPLES["a.jsonl"].encode(), "--input-format jsonl"),
        (SAMPLES["b.json"].encode(), "--input-format json"),
        (SAMPLES["a.conllu"].encode(), "--input-format conllu"),
        (gzip.compress(b"a"), ".gz"),
        (b"PAR1\x15\x04\xff", "--input-format parquet"),
        (b"PK\x03\x04\xff", "--input-format xlsx"),
    ],
)
@pytest.mark.parametrize("read", [1 << 16], indirect=True)
@pytest.mark.parametrize("name", ["dump", "dump.csv"])
def test_a_file_is_not_mistaken_for_what_its_name_suggests(read, name, content, advice):
    items, (problem,) = read(name, content)
    assert not items
    assert advice in problem
    assert "--encoding" not in problem


def test_a_wrong_field_is_one_mistake_however_many_records_there_are(read):
    items, problems = read("a.jsonl", '{"body": "온다."}\n' * 50)
    assert (items, len(problems)) == ([], 2)
    items, problems = read("a.jsonl", '{"body": "온다."}\n' * 50 + '{"text": "간다."}')
    assert (len(items), problems[1]) == (1, "a.jsonl: 50 records before line 51 have no field 'text'")


@given(
    st.lists(st.sampled_from(["비가 온다.", "어제", " ", "\n", "\r\n", "\n\n", "😀"]), max_size=20).map("".join),
    st.integers(1, 9),
    st.sampled_from(["auto", "lines", "none"]),
)
def test_text_as_records_has_the_same_sentences_on_the_right_lines(text, size, split):
    readers, pieces = Readers(splitter=Splitter(), split=split), [text[a : a + size] for a in range(0, len(text), size)]
    items = list(filter(None, readers.lines(pieces, Source("a", {}))))
    spans = [item.span for item in filter(None, readers.text(pieces, Source("a", {})))]
    assert [item.span.text for item in items] == [span.text for span in spans]
    for item, span in zip(items, spans, strict=True):
        assert item.source.text[item.span.start :].startswith(span.text)
        assert item.line == text.count("\n", 0, span.start - item.span.start) + 1
