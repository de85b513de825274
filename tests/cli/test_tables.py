"""Every kind of input to every kind of table, and tables to the other formats."""

import csv
import datetime
import decimal
import gzip
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.command import TEXT, folder, json_lines, many, records, run
from support.gateway import Gateway
from yeonri.formats.arrow import ROWS, parse_table

__all__ = ["folder"]
REVIEWS = pa.table({"id": ["007", "008", "009"], "Body": [TEXT, None, "=배송이 빨라요."]})
CSV = f'id,Body\r\n007,"{TEXT}"\r\n008,\r\n009,=배송이 빨라요.\r\n'.encode("utf-8-sig")


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("rows", ROWS)
def test_it_gives_what_the_library_does(parser, folder, rows):
    pq.write_table(REVIEWS, "in.parquet")
    arguments = f"in.parquet --morphemes --text-field body --rows {rows}"
    result = run(f"{arguments} -o out.parquet")
    assert (result.exit_code, result.output) == (0, "")
    expected = parse_table(parser.parse_many, REVIEWS, "Body", rows).to_pylist()
    assert pq.read_table("out.parquet").to_pylist() == expected
    if rows not in ("documents", "sentences"):
        assert records(run(arguments)) == expected


def test_rows_keep_their_order_across_batches(folder):
    texts = [many(number % 3) for number in range(1500)]
    texts[700] = many(1200)
    pq.write_table(pa.table({"text": texts, "id": range(1500)}), "in.parquet", row_group_size=400)
    assert run("in.parquet -o out.parquet --split lines --no-trees --no-entities --threads 2").exit_code == 0
    found = pq.read_table("out.parquet").to_pylist()
    assert [(row["id"], [s["text"] for s in row["sentences"]]) for row in found] == [
        (number, text.splitlines()) for number, text in enumerate(texts)
    ]


@pytest.mark.parametrize("given", ["in.csv", "in.csv.gz", "in.xlsx", "in.parquet", "csv", "xlsx", "parquet"])
def test_tables_from_files_and_pipes(folder, given):
    (folder / "in.csv").write_bytes(CSV)
    (folder / "in.csv.gz").write_bytes(gzip.compress(CSV))
    pq.write_table(REVIEWS, "in.parquet")
    book = openpyxl.Workbook()
    for row in (["id", "Body"], ["007", TEXT], ["008", None], ["009", "배송이 빨라요."]):
        book.active.append(row)
    book.save("in.xlsx")
    source, stdin = (given, "") if "." in given else (f"--input-format {given}", (folder / f"in.{given}").read_bytes())
    found = records(run(f"{source} --text-field body --format jsonl", stdin))
    assert [(row["row"], row["id"], bool(row["words"])) for row in found] == [
        (1, "007", True),
        (1, "007", True),
        (2, "008", False),
        (3, "009", True),
    ]
    written = run(f"{source} --text-field body --format csv --rows documents", stdin).stdout_bytes
    assert [(row["id"], row["sentence_count"]) for row in csv_rows(written)] == [
        ("007", "2"),
        ("008", "0"),
        ("009", "1"),
    ]


def test_a_wrong_column_lists_the_right_ones(folder):
    (folder / "in.csv").write_bytes(CSV)
    result = run("in.csv -o out.xlsx")
    assert (result.exit_code, (folder / "out.xlsx").exists()) == (1, False)
    assert all(part in result.stderr for part in ("in.csv", "'Body'", "--text-field"))


def test_a_workbook_is_written(folder):
    (folder / "in.csv").write_bytes(CSV)
    assert run("in.csv --text-field Body -o out.xlsx").exit_code == 0
    header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    assert [(row[0], row[header.index("text")]) for row in rows][-1] == ("009", "=배송이 빨라요.")


def test_text_has_a_row_for_each_line_that_begins_a_sentence(folder):
    run("-o out.parquet", "눈이 온다.\n\n" + TEXT)
    found = pq.read_table("out.parquet").to_pylist()
    assert [(row["line"], row["text"], len(row["sentences"])) for row in found] == [
        (1, "눈이 온다.", 1),
        (3, TEXT.strip(), 2),
    ]


def test_conllu_keeps_its_words(folder):
    run("--input-format conllu -o out.csv --rows words", "1\t비" + "\t_" * 7 + "\tSpaceAfter=No\n2\t가" + "\t_" * 8)
    assert [row["form"] for row in csv_rows((folder / "out.csv").read_bytes())] == ["비", "가"]


def test_records_that_differ_share_one_table(folder):
    first = {"text": "온다.", "n": 1, "mixed": 1, "meta": {"tags": []}, "long": 2**60, "huge": 10**30, "none": {}}
    second = {"text": "", "n": 0.5, "mixed": [1], "meta": {"tags": ["a"], "ok": True}, "long": 0.5, "late": "007"}
    assert run("--text-field text -o out.parquet", json_lines(first, [], second)).exit_code == 1
    assert pq.read_table("out.parquet").drop_columns("sentences").to_pydict() == {
        "line": [1, 3],
        "n": [1.0, 0.5],
        "mixed": ["1", "[1]"],
        "meta": [{"tags": [], "ok": None}, {"tags": ["a"], "ok": True}],
        "long": [str(2**60), "0.5"],
        "huge": [str(10**30), None],
        "none": ["{}", None],
        "late": [None, "007"],
        "text": ["온다.", ""],
    }


def test_files_of_several_formats_share_one_table(folder):
    (folder / "in.csv").write_bytes(CSV)
    pq.write_table(pa.table({"body": ["온다."], "stars": [5]}), "in.parquet")
    (folder / "in.jsonl").write_text(json_lines({"body": "간다.", "stars": 4}), encoding="utf-8")
    assert run("in.csv in.parquet in.jsonl --text-field body -o out.parquet --rows sentences").exit_code == 0
    found = pq.read_table("out.parquet").to_pylist()
    assert [(row["file"], row["row"], row["id"], row["stars"]) for row in found[-3:]] == [
        ("in.csv", 3, "009", None),
        ("in.parquet", 1, None, 5),
        ("in.jsonl", 1, None, 4),
    ]

    pq.write_table(pa.table({"body": ["온다."], "id": [5]}), "in.parquet")
    result = run("in.csv in.parquet --text-field body -o out.parquet")
    assert (result.exit_code, "folder" in result.stderr) == (1, True)


def test_what_json_has_no_type_for(folder):
    columns = {
        "day": [datetime.date(2024, 5, 1)],
        "at": pa.array([1], pa.timestamp("ns")),
        "price": [decimal.Decimal("1.10")],
        "score": pa.array([0.1], pa.float32()),
        "blob": [b"\xff"],
    }
    pq.write_table(pa.table({"text": ["온다."], **columns}), "in.parquet")
    assert run("in.parquet --format jsonl").stdout.startswith(
        '{"row":1,"day":"2024-05-01","at":"1970-01-01 00:00:00.000000001","price":1.10,"score":0.1,"blob":"/w==",'
    )


def test_a_refused_sentence_is_reported_with_its_row(folder):
    pq.write_table(pa.table({"text": ["온다.", "가" * 5000]}), "in.parquet")
    result = run("in.parquet --split lines -o out.parquet")
    assert (result.exit_code, "in.parquet:2: " in result.stderr, pq.read_table("out.parquet").num_rows) == (1, True, 2)


def test_a_gateway_gives_the_same_tables_and_shards(folder):
    pq.write_table(REVIEWS, "in.parquet")
    arguments = "in.parquet --text-field Body --split lines"
    run(f"{arguments} -o local.parquet")
    with Gateway() as gateway:
        for output in ("served.parquet", "out/"):
            assert run(f"{arguments} -o {output} --server 127.0.0.1:{gateway.port}").exit_code == 0
    local = pq.read_table("local.parquet")
    assert local == pq.read_table("served.parquet") == pq.read_table("out/in.parquet")
