import json

import pytest

from yeonri.formats import jsonl

TEXT = "비가 온다. 박지민이 부산에서 친구를 만났다."


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
def test_a_record_says_what_the_sentence_does(parser, scheme):
    sentence = parser.parse(TEXT, scheme=scheme)[1]
    record = json.loads(jsonl.line(sentence))
    assert record == jsonl.record(sentence)
    assert record.keys() == jsonl.KEYS - {"error"}
    assert (record["text"], record["start"], record["end"]) == (sentence.text, 7, len(TEXT))
    assert record["entities"] == [entity._asdict() for entity in sentence.entities]
    for fields, word in zip(record["words"], sentence.words, strict=True):
        expected = {name: value for name, value in word._asdict().items() if value is not None and name != "id"}
        expected["morphemes"] = [morpheme._asdict() for morpheme in word.morphemes]
        assert fields == expected


def test_layers_that_were_not_asked_for_have_no_keys(parser):
    record = jsonl.record(parser.parse(TEXT, trees=False, entities=False, morphemes=False)[0])
    assert record["words"][0] == {"form": "비가", "start": 0, "end": 2}
    assert record["entities"] == []


def test_a_refused_sentence_keeps_its_text(parser):
    record = jsonl.record(parser.parse("가" * 5000, split="lines")[0])
    assert (record["text"], record["words"]) == ("가" * 5000, [])
    assert "limit" in record["error"]


def test_a_line_is_one_line_and_cannot_steer_a_terminal(parser):
    text = "비가\u2028온다\x85\x9b31m\x1b[0m\u202e끝"
    line = jsonl.line(parser.parse(text, split="none")[0], jsonl.open_with({"id": "\u2029"})).decode()
    assert line[:-1].isprintable()
    assert (json.loads(line)["text"], json.loads(line)["id"]) == (text, "\u2029")


def test_carried_fields_never_replace_ours(parser):
    opening = jsonl.open_with({"start": "Monday", "input_start": 1, "id": 7})
    record = json.loads(jsonl.line(parser.parse(TEXT)[0], opening))
    assert [record[key] for key in ("start", "input_start", "input_input_start", "id")] == [0, 1, "Monday", 7]
