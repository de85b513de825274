import dataclasses
import subprocess
import sys
from functools import partial

import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yeonri import Document, InputError, Predicate
from yeonri.columns import Columns
from yeonri.document import Sentence
from yeonri.formats.arrow import ROWS, parse_table, stream
from yeonri.formats.arrow.stream import Shape, parse_batches
from yeonri.layers import COLUMNS, LABEL_TABLES

REFUSED = "가 " * 600
TEXTS = ["철수는 어제 서울에서 밥을 먹었다. 😀 비가 안 온다.", None, "", REFUSED, "  ", "영희와 민수가 부산에 갔다."]
TABLE = pa.table({"id": ["007", "1", "2", "3", "4", None], "review": TEXTS})


@pytest.fixture
def parse(parser):
    return partial(parse_table, partial(parser.parse_many, split="auto"))


def refusing(parser):
    """The splitter would cut the long text, so it is taken whole."""
    return lambda texts: (parser.parse(text, split="none" if text == REFUSED else "auto") for text in texts)


def plain(value):
    """Without what `to_dict` leaves out."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items() if item is not None}
    return [plain(item) for item in value] if isinstance(value, list) else value


@settings(max_examples=25)
@given(st.lists(st.none() | st.lists(st.sampled_from([*"가㈜…😀é\n .", "서울에서 ", "먹었다. ", "한"])).map("".join)))
def test_documents_hold_what_the_objects_do(parser, texts):
    result = parse_table(parser.parse_many, pa.table({"text": pa.array(texts, pa.string())}), "text")
    result.validate(full=True)
    expected = [document.to_dict()["sentences"] for document in parser.parse_many(text or "" for text in texts)]
    assert plain(result["sentences"].to_pylist()) == expected
    assert result["text"].to_pylist() == texts


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("rows", ROWS)
def test_the_schema_never_depends_on_the_data(parser, rows, flat):
    shape = Shape("review", rows, flat)
    schema = shape.schema(TABLE.schema)
    for table in (TABLE, TABLE[1:3], TABLE[3:4]):
        for batch in parse_batches(refusing(parser), table.to_batches(), shape):
            batch.validate(full=True)
            assert batch.schema == schema
    assert not flat or not any(pa.types.is_nested(field.type) for field in schema)
    assert parse_table(parser.parse_many, TABLE[:0], "review", rows).schema == Shape("review", rows).schema(
        TABLE.schema
    )


@pytest.mark.parametrize("rows", ROWS[1:])
def test_a_refused_sentence_keeps_its_place_and_error(parser, rows):
    result = parse_table(refusing(parser), TABLE, "review", rows).to_pylist()
    (refused,) = [row for row in result if row["error"]]
    assert (refused["id"], refused["row"], refused["sentence_id"]) == ("3", 4, 1)
    assert "over the limit" in refused["error"]
    assert [row["row"] for row in result] == sorted(row["row"] for row in result)


@pytest.mark.parametrize("rows", ROWS)
def test_a_gateway_s_lists_give_the_same_table(parser, rows):
    def listed(sentence):
        columns = sentence._columns
        values = {name: list(getattr(columns, name)) for name in (*LABEL_TABLES, *COLUMNS)}
        return Sentence(sentence.text, sentence.start, Columns(columns.scheme, columns.errors, **values), sentence._row)

    def client(texts):
        return (Document(document.text, tuple(map(listed, document))) for document in refusing(parser)(texts))

    assert parse_table(client, TABLE, "review", rows) == parse_table(refusing(parser), TABLE, "review", rows)


def test_words_morphemes_and_entities(parser, parse):
    sentences = parser.parse(TEXTS[0]).sentences
    words = parse(TABLE[:1], "review", "words").to_pylist()
    assert [(row["sentence_id"], row["word_id"], row["form"], row["deprel"], row["head_form"]) for row in words] == [
        (number, word.id, word.form, word.deprel, sentence.head(word) and sentence.head(word).form)
        for number, sentence in enumerate(sentences, 1)
        for word in sentence
    ]
    assert (words[3]["morphemes"], words[3]["head_morphemes"][:4]) == ("밥/NNG+을/JKO", "먹/VV")
    morphemes = parse(TABLE[:1], "review", "morphemes").select(["word", "form", "tag", "start", "end"])
    expected = [(word.form, *morpheme) for sentence in sentences for word in sentence for morpheme in word.morphemes]
    assert [tuple(row.values()) for row in morphemes.to_pylist()] == expected
    entities = parse(TABLE[:1], "review", "entities").select(["text", "start", "end", "label", "sentence"])
    expected = [(*entity, sentence.text) for sentence in sentences for entity in sentence.entities]
    assert [tuple(row.values()) for row in entities.to_pylist()] == expected != []


def test_predicates_and_noun_phrases(parser, parse):
    result = parse(TABLE[:1], "review", "predicates")
    assert {field.name for field in dataclasses.fields(Predicate)} <= set(result.column_names)
    ate, rains = result.to_pylist()
    assert (ate["lemma"], ate["subject"], ate["object"], ate["adverbials"]) == ("먹다", "철수", "밥", "어제 | 서울")
    assert (ate["word"], ate["word_id"], rains["negated"], rains["object"]) == ("먹었다.", 5, True, None)
    phrases = parse(TABLE[:1], "review", "noun_phrases").to_pylist()
    expected = [(phrase.text, phrase.head.form, phrase.particle) for phrase in parser.parse(TEXTS[0]).noun_phrases]
    assert [(row["text"], row["head"], row["particle"]) for row in phrases] == expected


def test_flat_rows_spell_their_lists(parser):
    table = pa.table({"text": ["비가 온다. 서울에 간다.", None, REFUSED]}).to_batches()
    (documents,) = parse_batches(refusing(parser), table, Shape("text", "documents", flat=True))
    first, blank, refused = documents.to_pylist()
    assert (first["sentence_count"], first["entities"], first["error"]) == (2, "서울/LC", None)
    assert first["morphemes"].startswith("비/NNG+가/JKS 오/VV")
    assert blank["sentence_count"] == 0 and "limit" in refused["error"]
    (sentences,) = parse_batches(refusing(parser), table, Shape("text", "sentences", flat=True))
    assert sentences.select(["words", "heads", "deprels"]).to_pylist()[0] == {
        "words": "비가 온다.",
        "heads": "2 0",
        "deprels": "NP_SBJ VP",
    }


def test_a_layer_that_is_off_is_null_or_is_asked_for(parser, parse):
    bare = partial(parser.parse_many, trees=False, entities=False, morphemes=False)
    words = parse_table(bare, TABLE, "review", "words")
    assert words.schema == parse(TABLE, "review", "words").schema
    assert all(words[name].null_count == len(words) for name in ("head", "deprel", "morphemes", "head_form"))
    for rows in ("morphemes", "entities", "predicates", "noun_phrases"):
        with pytest.raises(InputError, match="=True"):
            parse_table(bare, TABLE, "review", rows)


def test_clashing_names_get_a_prefix(parse):
    table = pa.table({"Label": [1], "input_label": [2], "text": ["서울에 간다."], "row": [3]})
    (row,) = parse(table, " TEXT", "entities").to_pylist()
    assert [row[name] for name in ("input_input_Label", "input_label", "input_row", "label")] == [1, 2, 3, "LC"]


def test_bad_arguments(parse):
    with pytest.raises(InputError, match="no column 'text': the columns are 'id', 'review'"):
        parse(TABLE, "text")
    with pytest.raises(InputError, match="unknown rows 'word'"):
        parse(TABLE, "review", "word")
    with pytest.raises(InputError, match="holds int64, not text"):
        parse(pa.table({"text": [1]}), "text")
    with pytest.raises(InputError, match="not UTF-8"):
        parse(pa.table({"text": [b"\xff"]}), "text")
    with pytest.raises(InputError, match="2 columns"):
        parse(pa.table([["가"], ["나"]], ["text", "text"]), "text")
    with pytest.raises(TypeError, match="batched=True"):
        parse({"text": "비가 온다."}, "text")
    with pytest.raises(TypeError, match="not list"):
        parse(["비가 온다."], "text")


@pytest.mark.parametrize(
    "kind", [pa.large_string(), pa.string_view(), pa.binary(), pa.dictionary(pa.int8(), pa.utf8())]
)
def test_every_type_of_text(parse, kind):
    table = pa.table({name: TABLE[name].cast(kind) for name in TABLE.column_names})
    result = parse(table, "review", "words")
    assert result["id"].type == kind
    assert result.drop_columns("id") == parse(TABLE, "review", "words").drop_columns("id")


@pytest.mark.parametrize("rows", ["documents", "words"])
def test_each_kind_of_table_comes_back_as_itself(parse, rows):
    expected = parse(TABLE, "review", rows)
    assert parse(TABLE.to_batches()[0], "review", rows) == expected.combine_chunks().to_batches()[0]
    assert parse(TABLE.to_reader(2), "review", rows).read_all() == expected
    assert parse(pl.DataFrame(TABLE), "review", rows).to_dicts() == expected.to_pylist()
    frame = parse(TABLE.to_pandas(), "review", rows)
    assert pa.Table.from_pandas(frame, preserve_index=False).to_pylist() == expected.to_pylist()
    assert parse(TABLE.to_pydict(), "review", rows) == {k: v for k, v in expected.to_pydict().items() if k != "row"}
    assert len(parse(pl.DataFrame(TABLE[:0]), "review", rows)) == len(parse(TABLE[:0].to_pandas(), "review", rows)) == 0


@pytest.mark.parametrize("rows", ["documents", "sentences"])
def test_pandas_keeps_its_index_and_objects_and_can_be_saved(parse, rows, tmp_path):
    texts = pd.Series(["비가 \ud83d 온다.", 10, float("nan"), pd.NA], ["a", "a", "c", "d"], object)
    frame = pd.DataFrame({"text": texts, 5: [object(), 1, "x", None]})
    result = parse(frame, "text", rows)
    assert result[5].to_dict() == frame[5][: len(result)].to_dict()
    assert list(frame.columns) == ["text", 5]
    ours = result[["sentences" if rows == "documents" else "words"]]
    assert [len(items) > 0 for items in ours.iloc[:2, 0]] == [True, True]
    ours.to_parquet(tmp_path / "saved.parquet")
    assert len(pd.read_parquet(tmp_path / "saved.parquet", dtype_backend="pyarrow")) == len(result)


def test_datasets_map(parse):
    data = datasets.Dataset.from_dict({"label": [0, 1, 0], "text": [None, "서울에 간다.", "비가 온다."]})
    data = data.cast_column("label", datasets.ClassLabel(names=["bad", "good"]))
    documents = data.map(partial(parse, column="text"), batched=True, batch_size=1, new_fingerprint="documents")
    assert documents.features["label"] == data.features["label"]
    assert [len(sentences) for sentences in documents["sentences"]] == [0, 1, 1]
    words = data.map(partial(parse, column="text", rows="words"), batched=True, batch_size=1, new_fingerprint="words")
    assert (words["form"][:], words["label"][:]) == (["서울에", "간다.", "비가", "온다."], [1, 1, 0, 0])
    streamed = data.to_iterable_dataset().map(
        partial(parse, column="text", rows="words"), batched=True, remove_columns=["text"]
    )
    assert [row["form"] for row in streamed] == words["form"][:]


def test_a_stream_is_one_call_that_reads_lazily(parser, parse, monkeypatch):
    expected = parse(pa.concat_tables([TABLE] * 3), "review", "words")
    monkeypatch.setattr(stream, "TEXT_BYTES", 100)
    monkeypatch.setattr(stream, "CARRIED_BYTES", 1000)
    calls, read = [], []

    def batches():
        for number in range(3):
            read.append(number)
            yield from (*TABLE.to_batches(), TABLE.to_batches()[0][:0])
        raise OSError("damaged")

    def parse_many(texts):
        calls.append(texts)
        return map(parser.parse, texts)

    results = parse_batches(parse_many, batches(), Shape("review", "words"))
    done = [next(results)]
    assert read == [0]
    with pytest.raises(OSError, match="damaged"):
        for batch in results:
            done.append(batch)
    assert len(calls) == 1 and pa.Table.from_batches(done) == expected


def test_the_names_need_no_arrow():
    program = "import sys; from yeonri.formats.arrow import ROWS; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
