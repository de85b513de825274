"""Results saved in each format, corrected by hand, and read back."""

import gzip
import json
import pickle
import unicodedata
from functools import partial

import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import yeonri
from support.handmade import of_heads, refused, sentence, trees
from support.texts import texts
from support.toys import KAIST
from yeonri import InputError
from yeonri.formats import conllu, jsonl, svg, terminal
from yeonri.formats.arrow import parse_table
from yeonri.formats.conllu.morphemes import morphemes_of
from yeonri.formats.corpora import read_corpus
from yeonri.formats.saved import read

TEXT = "박지민이 어제 부산에서 C++ 책을 1+1로 샀다. 난 그 영화가 아름다웠다고 생각해요. 가격이싸고 품질이좋아요"
HANDMADE = sentence(
    "민수가 3 NP_SBJ 민수/NNP+가/JKS; 책을 3 NP_OBJ 책/NNG+을/JKO; ~샀다 0 VP 사/VV+었/EP+다/EF",
    entities=[("민수", "PS")],
    disputed=[2],
)
BLOCK = conllu.render(HANDMADE, "a")


@pytest.fixture
def save(tmp_path):
    def save(content, name="saved.conllu"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def gist(parsed):
    """All that CoNLL-U keeps, with offsets from the start of the sentence."""
    words = [(w.form, w.start - parsed.start, w.head, w.deprel, w.upos, w.agreed) for w in parsed]
    return (
        (parsed.text, parsed.scheme, parsed.rounds, parsed.converged, words),
        [[morpheme[:2] for morpheme in word.morphemes] for word in parsed],
        [(entity.text, entity.start - parsed.start, entity.label) for entity in parsed.entities],
        [(phrase.text, phrase.particle) for phrase in parsed.noun_phrases],
        [(verb.lemma, verb.text, str(verb.subject), str(verb.object), verb.mood) for verb in parsed.predicates],
    )


@pytest.mark.parametrize("options", [{}, {"scheme": "ud"}, {"decoder": "graph"}])
def test_conllu_gives_back_what_was_parsed(parser, save, options):
    parsed = parser.parse(TEXT, **options).sentences
    written = "".join(conllu.render(each, str(number)) for number, each in enumerate(parsed))
    back = list(read(save(written)))
    assert list(map(gist, back)) == list(map(gist, parsed))
    assert [w.confidence for w in back[0]] == pytest.approx([w.confidence for w in parsed[0]], abs=0.001)
    assert "".join(conllu.render(each, each.fields["sent_id"]) for each in back) == written
    assert terminal.render(back[0], colour=False) == terminal.render(parsed[0], colour=False)
    assert svg.render(back[0]) == svg.render(parsed[0])


def test_any_text_survives_both_formats(parser, save):
    @settings(max_examples=150)
    @given(texts, st.sampled_from(["sejong", "ud"]))
    def check(text, scheme):
        parsed = [each for each in parser.parse(text, scheme=scheme) if each.words]
        assert list(read(save(b"".join(map(jsonl.line, parsed)), "saved.jsonl"))) == parsed
        for old, new in zip(parsed, read(save("".join(map(conllu.render, parsed)))), strict=True):
            assert [(w.head, [m.tag for m in w.morphemes]) for w in new] == [
                (w.head, [m.tag for m in w.morphemes]) for w in old
            ]
            assert all(w.start <= m.start < m.end <= w.end for w in new for m in w.morphemes)

    check()


@pytest.mark.parametrize("off", [None, "trees", "entities", "morphemes"])
@pytest.mark.parametrize("suffix", ["", ".gz", ".zst"])
def test_json_lines_give_back_equal_sentences(parser, save, off, suffix):
    parsed = [*parser.parse(TEXT, **{off: False} if off else {}), refused("너무 긴 글")]
    data = b"".join(jsonl.line(each, jsonl.open_with({"id": "007"})) for each in parsed)
    packed = {"": data, ".gz": gzip.compress(data), ".zst": pyarrow.compress(data, "zstd", asbytes=True)}[suffix]
    back = list(read(save(packed, f"saved.jsonl{suffix}")))
    assert back == parsed
    assert [each.to_dict() for each in back] == [each.to_dict() for each in parsed]
    copy = pickle.loads(pickle.dumps(back[1]))
    assert (copy, copy.line, copy.fields) == (parsed[1], 2, {"id": "007"})


def test_documents_and_blank_rows(parser, save):
    document = parser.parse(TEXT)
    rows = [{"words": 1, **document.to_dict()}, {"text": None, "sentences": None}, {"text": " ", "words": []}]
    back = list(read(save("\n".join(map(json.dumps, rows)), "saved.jsonl")))
    assert back == list(document)
    assert back[-1].fields == {"words": 1, "text": TEXT}


@pytest.mark.parametrize(
    ("word", "lemma", "xpos", "written"),
    [
        ("갔다", "가+었+다", "VV+EP+EF", "갔 갔 다"),
        ("봤어요", "보+었+어요", "VV+EP+EF", "봤 봤 어요"),
        ("산다", "살+ㄴ다", "VV+EF", "산 산다"),
        ("영화라고", "영화+이+라고", "NNG+VCP+EC", "영화 라 라고"),
        ("학생인", "학생+이+ㄴ", "NNG+VCP+ETM", "학생 인 인"),
        ("건지", "거+이+ㄴ지", "NNB+VCP+EC", "건 건 건지"),
        ("이건", "이것+은", "NP+JX", "이건 건"),
        ("공부해서", "공부+하+어서", "NNG+XSV+EC", "공부 해 해서"),
        ("1+1", "1+++1", "SN+SW+SN", "1 + 1"),
        ("C++", "C++", "SL", "C++"),
    ],
)
def test_morphemes_find_their_syllables(word, lemma, xpos, written):
    assert " ".join(word[m.start : m.end] for m in morphemes_of(word, lemma, xpos)) == written


def test_corrections_show_in_the_phrases(save):
    corrected = (
        BLOCK.replace("NP_SBJ", "NP_AJT").replace("민수+가", "민+수가").replace('"PS"]', '"OG"], ["책", "THING"]')
    )
    (back,) = read(save(corrected))
    assert [(entity.text, entity.label) for entity in back.entities] == [("민수", "OG"), ("책", "THING")]
    assert back[0].deprel == "NP_AJT" and [(m.start, m.end) for m in back[0].morphemes] == [(0, 1), (1, 3)]
    assert back.predicates[0].object.text == "책"


def test_a_word_added_by_hand_needs_only_its_head_and_relation(save):
    split = BLOCK.replace("3\t샀다\t사+었+다\t_\tVV+EP+EF", "3\t샀\t사+었\t_\tVV+EP")
    (back,) = read(save(split.rstrip() + "\n4\t다\t_\t_\t_\t_\t3\tX\t_\t_\n"))
    assert (back.text, back[3].confidence, back[3].morphemes) == (HANDMADE.text, None, ())
    assert back.predicates[0].lemma == "사다" and "다" in svg.render(back)
    assert list(read(save(jsonl.line(back), "again.jsonl"))) == [back]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\n" + text.replace("\n", "\t\t\n"),
        lambda text: text.replace("\t", " \t"),
        lambda text: text.replace("\n\n#", "\n\n\ufeff#"),
    ],
)
def test_a_resaved_file_reads_the_same(save, resave):
    assert list(read(save(resave(BLOCK * 2), "saved.txt"))) == list(read(save(BLOCK * 2)))


def test_a_treebank_with_other_tags_has_trees_but_no_morphemes():
    first = next(read(KAIST))
    assert (first.scheme, first.root.deprel, first[0].morphemes) == ("ud", "root", ())
    with pytest.raises(InputError, match="morphemes"):
        _ = first.predicates


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3\tNP_OBJ", "7\tNP_OBJ", "12: the head '7' is not a number from 0 to 3"),
        ("3\tNP_OBJ", "2\tNP_OBJ", "12: the word is its own ancestor: its heads go 2 → 2"),
        ("0\tVP", "1\tVP", "11: the word is its own ancestor: its heads go 1 → 3 → 1"),
        ("3\tNP_OBJ", "0\tNP_OBJ", "13: the sentence has a second root: word 2"),
        ("NP_OBJ", "_", "12: the word has no relation"),
        ("\n2\t", "\n# why?\n4\t", "13: expected word 2, found '4'"),
        ("\tNP_OBJ", " NP_OBJ", "12: expected 10 fields"),
        ("책+을", "책을", "12: XPOS needs one tag for each morpheme"),
        ("NNG+JKO", "NNG+jko", "12: the tag 'jko' must be written JKO"),
        ("\t책을\t", "\t밥을\t", "9: the words do not spell `# text`"),
        ("[0, 2,", "[0, 20,", "10: the entity from 0 to 20"),
        ("[0, 2,", '["영희",', "10: the entity '영희' is not in the text"),
        ('"PS"', "PS", "10: `# entities` must be a JSON list"),
        ("# entities", '"# entities', "10: a spreadsheet has put quotation marks"),
    ],
)
def test_a_bad_correction_names_its_line_and_costs_only_its_sentence(save, old, new, message):
    path = save(BLOCK + BLOCK.replace(old, new) + BLOCK)
    with pytest.raises(InputError) as caught:
        list(read(path))
    assert str(caught.value).startswith(f"{path}:{message}")
    errors = []
    assert len(list(read(path, on_error=errors.append))) == 2
    assert list(map(str, errors)) == [str(caught.value)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"head":0', '"head":1', "word 1: the word is its own ancestor"),
        ('"head":0', '"head":-1', "word 3: the head '-1' is not a number"),
        ('"form":"책을"', '"form":"밥을"', "word 2: the form is '밥을', but the text from 4 to 6 is '책을'"),
        ('"text":"민수"', '"text":"민수가"', "the entity is '민수가'"),
        ('"label":"PS"', '"label":null', 'entity 1: "label" must be a string'),
        ('"head":0', '"head":0,', "not one JSON object"),
        ('"tag":"JKO"', '"tag":"JKO "', "word 2: the tag 'JKO ' must be written JKO"),
        ("민수", unicodedata.normalize("NFD", "민수"), "word 1: the form has been decomposed"),
        ('"words"', '"tokens"', 'expected "words" or "sentences"'),
    ],
)
def test_a_bad_correction_in_json(save, old, new, message):
    line = jsonl.line(HANDMADE).decode()
    with pytest.raises(InputError, match=f"saved.jsonl:2: {message}"):
        list(read(save(line + line.replace(old, new), "saved.jsonl")))


def test_no_edit_of_json_gives_more_than_an_input_error(save):
    @given(st.data(), st.sampled_from([None, -1, 2, 99, 0.5, True, "", "x", [], [1], {}]))
    @settings(max_examples=400)
    def check(data, value):
        record = HANDMADE.to_dict()
        part = data.draw(
            st.sampled_from([record, *record["words"], *record["entities"], *record["words"][2]["morphemes"]])
        )
        part[data.draw(st.sampled_from(sorted(part)))] = value
        errors = []
        for back in read(save(json.dumps(record), "saved.jsonl"), on_error=errors.append):
            assert svg.render(back) and conllu.render(back) and back.to_dict() and len(back.predicates) <= 1
        assert all(":1: " in str(error) for error in errors)

    check()


def test_every_tree_reads_back(save):
    @given(trees())
    def check(heads):
        assert [word.head for word in next(read(save(conllu.render(of_heads(heads)))))] == heads

    check()


def test_a_folder_is_read_in_order_past_a_damaged_file(save, tmp_path):
    line = jsonl.line(HANDMADE)
    save(gzip.compress(line * 50)[:-20], "a.jsonl.gz"), save(b"PAR1", "b.parquet"), save(BLOCK, "c.conllu")
    save(line, "d.jsonl"), save("{", ".d.jsonl"), save("notes", "README.txt"), save(BLOCK.encode("cp949"), "e.conllu")
    errors = []
    assert [each.path.name for each in read(tmp_path, on_error=errors.append)][-2:] == ["c.conllu", "d.jsonl"]
    assert [str(error).count(name) for error, name in zip(errors, ("a.jsonl", "b.parq", "not UTF-8"), strict=True)] == [
        1
    ] * 3
    with pytest.raises(InputError, match=r"cannot read .*missing"):
        list(read(tmp_path / "missing.conllu"))


def test_corrected_json_is_a_corpus_too(save):
    (from_json,) = read_corpus(save(jsonl.line(HANDMADE), "saved.jsonl"))
    assert from_json[2:] == next(read_corpus(save(BLOCK)))[2:]
    assert next(read_corpus(save(jsonl.line(of_heads([2, 0])), "saved.jsonl"))).entities is None


@pytest.mark.parametrize("rows", ["documents", "sentences"])
@pytest.mark.parametrize("options", [{}, {"scheme": "ud", "morphemes": False}, {"trees": False, "entities": False}])
def test_parquet_gives_back_equal_sentences(parser, tmp_path, rows, options):
    bodies = [TEXT, None, " ", "가" * 5000, "비가 온다."]
    table = pyarrow.table({"id": list("abcde"), "body": bodies})
    parsed = parse_table(partial(parser.parse_many, split="lines", **options), table, "body", rows=rows)
    parsed = parsed.replace_schema_metadata({"yeonri.scheme": options.get("scheme", "sejong")})
    pyarrow.parquet.write_table(parsed, tmp_path / "saved.parquet")
    back = list(yeonri.read(tmp_path / "saved.parquet"))
    assert back == [each for body in bodies for each in parser.parse(body or "", split="lines", **options)]
    assert back[-1].fields["id"] == "e"


def test_parquet_of_other_rows_says_what_to_save(parser, tmp_path):
    words = parse_table(parser.parse_many, pyarrow.table({"text": ["비가 온다."]}), "text", rows="words")
    pyarrow.parquet.write_table(words, tmp_path / "words.parquet")
    with pytest.raises(InputError, match="saved as sentences or documents"):
        list(read(tmp_path / "words.parquet"))


def test_spacy_matches_on_a_corrected_sentence(save):
    spacy = pytest.importorskip("spacy")
    from yeonri.spacy_pipeline import to_doc

    moved = json.dumps(sentence("민수가 3 NP_SBJ; 책을 3 NP_AJT; ~샀다 0 VP", start=50).to_dict())
    (back,) = read(save(moved.replace("NP_AJT", "NP_OBJ"), "saved.jsonl"))
    doc = to_doc(back, spacy.vocab.Vocab())
    matcher = spacy.matcher.DependencyMatcher(doc.vocab)
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "thing", "RIGHT_ATTRS": {"DEP": "NP_OBJ"}}
    matcher.add("object", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {}}, thing]])
    assert [[doc[at].text for at in match] for _, match in matcher(doc)] == [["샀다", "책을"]]
