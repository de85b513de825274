import csv
import gzip
import io
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from yeonri import InputError
from yeonri.formats.tables import TABLE_FORMATS, excel_output, parquet, read_table, write_table

CLEAN = 'id,text,stars\n007,"좋아요, 또\n올게요",5\n008,"""별로""예요",\n'
ROWS = [("007", "좋아요, 또\n올게요", "5"), ("008", '"별로"예요', "")]


def read(data, format="csv", column="text", **settings):
    with read_table(io.BytesIO(data.encode() if isinstance(data, str) else data), format, column, **settings) as table:
        return pa.Table.from_batches(table, table.schema)


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def written(table, format):
    stream = io.BytesIO()
    write_table(stream, format, table.schema, table.to_batches(2))
    return stream.getvalue()


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(lines):
                for place, cell in enumerate(cells):
                    value, pattern = cell if isinstance(cell, tuple) else (cell, None)
                    sheet.write(row, place, value, pattern and book.add_format({"num_format": pattern}))
    return stream.getvalue()


def saved(lines, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(lines)
    return text.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "above",
    [
        [],
        [["3월 리뷰"]],
        [["text", "", ""], ["", "", ""]],
        [["뽑은 날", "3/1"]],
        [["a", "b", "c"], []],
        [["누가", "", "평가"]],
        [[], []],
    ],
)
def test_a_title_and_empty_rows_change_nothing(above, delimiter):
    lines = [*above, ["id", " Text", "stars", ""], [], [*ROWS[0], ""], ["", " ", ""], ROWS[1][:2], []]
    table = read("\ufeff" + saved(lines, delimiter))
    assert (table.column_names, rows(table)) == (["id", "Text", "stars"], ROWS)


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_an_encoding_is_named_or_asked_for(encoding):
    assert rows(read(CLEAN.encode(encoding), encoding=encoding)) == ROWS
    with pytest.raises(InputError, match="--encoding"):
        read(CLEAN.encode(encoding))


def test_rows_before_bad_bytes_are_kept():
    kept = []
    data = ("text\n" + "가나다\n" * 3000).encode() + b"\xff\n"
    with pytest.raises(InputError, match="not read") as raised, read_table(io.BytesIO(data), "csv", "text") as table:
        for batch in table:
            kept += batch["text"].to_pylist()
    assert f"line {len(kept) + 2:,} and" in str(raised.value)


def test_a_compressed_stream_is_read_and_left_open():
    stream = gzip.open(io.BytesIO(gzip.compress(CLEAN.encode())))  # noqa: SIM115
    with read_table(stream, "csv", "text") as table:
        assert rows(pa.Table.from_batches(table)) == ROWS
    assert not stream.closed


def test_a_bad_row_costs_only_itself():
    data, problems = 'id,text\n1,"열린 따옴표\n2,둘\n3,셋, 넷\n4,"다섯"\n5,"끝\n6,여섯', []
    assert rows(read(data, on_problem=problems.append)) == [("2", "둘"), ("4", "다섯"), ("6", "여섯")]
    assert [problem.split(":")[0] for problem in problems] == ["line 2", "line 4", "line 6"]
    with pytest.raises(InputError, match="line 2: a cell begins with a quote"):
        read(data)


def test_text_that_is_not_quoted():
    assert rows(read('id\ttext\n1\t"명작" 이다\n2\t"열고\n3\t끝\n', "tsv")) == [
        ("1", '"명작" 이다'),
        ("2", '"열고'),
        ("3", "끝"),
    ]
    assert rows(read("text\n네, 좋아요; 정말\n아니요\n")) == [("네, 좋아요; 정말",), ("아니요",)]
    assert rows(read("text\n" + "가" * 200_000)) == [("가" * 200_000,)]


def test_a_space_after_each_comma():
    assert rows(read('id, text\n007, "네, 좋아요"\n')) == [("007", "네, 좋아요")]


def test_a_table_away_from_the_corner_of_its_sheet():
    assert read(workbook(a=[[], [None, "text"], [None, "가"]]), "xlsx").to_pydict() == {"text": ["가"]}


def test_columns_without_a_name_of_their_own():
    assert read(",text,note,note\n0,가,a,b\n").column_names == ["column_1", "text", "note", "note_2"]
    with pytest.raises(InputError, match="2 columns"):
        read("text,text\n가,나\n")


def test_a_wrong_column_lists_those_that_exist():
    lines = [["채팅"], ["id", "type", "body"], ["1", "text", "안녕, 친구"], ["2", "text", "응"]]
    table = pa.table(dict(zip(lines[1], zip(*lines[2:], strict=True), strict=True)))
    for data, format in (
        (saved(lines, ";"), "csv"),
        (workbook(a=lines), "xlsx"),
        (written(table, "parquet"), "parquet"),
    ):
        with pytest.raises(InputError, match=r"no column 'text': the columns are 'id', 'type', 'body'"):
            read(data, format)


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_empty_and_damaged_files(format):
    table = pa.table({"id": ["007"] * 50, "text": [f"비가 {n}번 온다" for n in range(50)]})
    assert read(written(table[:0], format), format) == table[:0]
    with pytest.raises(InputError):
        read(b"", format)
    if format in ("xlsx", "parquet"):
        data = written(table, format)
        at = 200 if format == "parquet" else data.index(b"sheet1.xml") + 50
        for damaged in (data[:-20], data[:at] + b"\xff" * 8 + data[at + 8 :]):
            with pytest.raises(InputError, match="damaged"):
                read(damaged, format)


def test_a_workbook_keeps_its_values_as_they_are_shown():
    header = ["code", "phone", "Text", "stars", "price", "day", "mixed"]
    first = [(7, "000"), (1012345678, r"000\-0000\-0000"), "첫 줄\r\n둘째 줄", 5, 1, date(2024, 3, 1), 1]
    second = ["008", None, 10, None, 2.5, date(2024, 3, 2), "없음", "메모"]
    table = read(workbook(cover=[["표지"]], data=[["3월 리뷰"], [], header, first, [], second]), "xlsx")
    assert table.column_names == [*header, "column_8"]
    assert rows(table) == [
        ("007", "010-1234-5678", "첫 줄\r\n둘째 줄", 5, 1.0, date(2024, 3, 1), "1", None),
        ("008", None, "10", None, 2.5, date(2024, 3, 2), "없음", "메모"),
    ]


def test_no_sheet_is_left_out_in_silence():
    problems = []
    data = workbook(march=[["text"], ["가"]], april=[["text"], ["나"]], other=[["id", "text"], [1, "다"]])
    assert rows(read(data, "xlsx", on_problem=problems.append)) == [("march", "가"), ("april", "나")]
    assert problems == ["the sheet 'other' was not read: its columns differ from those of 'march'"]


@pytest.mark.parametrize("format", TABLE_FORMATS)
@settings(max_examples=25)
@given(st.lists(st.text('가😀 a,;"\t\r\n<&\x01').map("글{}".format), max_size=5))
def test_what_is_written_reads_back(format, texts):
    table = pa.table({"id": pa.array(["007"] * len(texts), pa.string()), "text": pa.array(texts, pa.string())})
    assert read(written(table, format), format) == table


FORMULAS = ["=1+1", "+A1", "-_- 별로", "@SUM(1)", "\t=1", " =1", "＝1", "-2+3"]


def test_no_text_becomes_a_formula_in_csv():
    table = pa.table({"=name": pa.array([*FORMULAS, "-5", "1=1"]).dictionary_encode(), "n": [-1] * 10})
    data = written(table, "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    expected = [["'=name", "n"], *([f"'{text}", "-1"] for text in FORMULAS), ["-5", "-1"], ["1=1", "-1"]]
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == expected


def test_no_text_becomes_a_formula_in_a_workbook():
    texts = [*FORMULAS, "{=1}", "007", "http://example.com", "<r><t>a</t></r>", "<r>"]
    sheet = openpyxl.load_workbook(io.BytesIO(written(pa.table({"=name": texts}), "xlsx"))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=name", *texts]
    ]


def test_every_type_fits_a_cell():
    moment = datetime(2024, 3, 1, 9, 30)
    cells = {
        "text": ("가", "가", "가"),
        "nested": ([{"a": "나", "b": date(2024, 3, 1)}], *['[{"a": "나", "b": "2024-03-01"}]'] * 2),
        "bytes": (b"a\xff", "a\\xff", "a\\xff"),
        "long": (2**60, str(2**60), str(2**60)),
        "decimal": (Decimal("1.50"), "1.50", 1.5),
        "nan": (float("nan"), "nan", None),
        "flag": (True, "true", True),
        "moment": (moment, "2024-03-01 09:30:00.000000", moment),
        "zoned": (moment.replace(tzinfo=UTC), *["2024-03-01 09:30:00.000000Z"] * 2),
        "old": (date(1446, 10, 9), "1446-10-09", "1446-10-09"),
        "span": (timedelta(hours=1), "1:00:00", "1:00:00"),
        "nothing": (None, "", None),
    }
    values, in_csv, in_excel = zip(*cells.values(), strict=True)
    table = pa.table([[value] for value in values], list(cells))
    assert rows(read(written(table, "csv"))) == [in_csv]
    assert rows(read(written(table, "xlsx"), "xlsx")) == [in_excel]


def test_excel_s_limits_are_refused_before_anything_is_written(monkeypatch):
    with pytest.raises(InputError, match="1,048,576 rows"):
        write_table(io.BytesIO(), "xlsx", pa.schema({"a": pa.null()}), [pa.record_batch({"a": pa.nulls(1_048_576)})])
    assert rows(read(written(pa.table({"text": ["가" * 32_767]}), "xlsx"), "xlsx")) == [("가" * 32_767,)]
    with pytest.raises(InputError, match=r"row 4 .* 'text' .* 32,767 characters"):
        written(pa.table({"text": ["가", None, "😀" * 16_384]}), "xlsx")
    monkeypatch.setattr(excel_output, "MAX_ROWS", 4)
    assert len(read(written(pa.table({"text": ["가"] * 3}), "xlsx"), "xlsx")) == 3


def test_parquet_is_written_and_read_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 50_000)
    table = pa.table({"text": [f"{n}번" for n in range(10_000)]})
    write_table(tmp_path / "a", "parquet", table.schema.with_metadata({"key": "value"}), table.to_batches(100))
    assert pq.ParquetFile(tmp_path / "a").num_row_groups == 3
    with read_table(tmp_path / "a", "parquet", "text") as opened:
        batches = list(opened)
    assert (opened.rows, opened.schema.metadata) == (10_000, {b"key": b"value"})
    assert max(map(len, batches)) == parquet.READ_ROWS and pa.Table.from_batches(batches) == table
