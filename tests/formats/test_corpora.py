import unicodedata

import pytest

from support.toys import KAIST, KLUE_DP, KLUE_NER
from yeonri.errors import InputError
from yeonri.formats import conllu, saved
from yeonri.formats.corpora import read_corpus

CONTEST = """\
; 김 감독은 19일 부산에 갔다.
$<김:PS> 감독은 <19일:DT> <부산:LC>에 갔다.
1\t김\tNNP\tB_PS
2\t감독\tNNG\tO

; 비 <온다>
$비 <온다>
1\t비\tNNG\tO
"""


def row(number, form="말", head=0, relation="dep", misc="_"):
    return f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{relation}\t_\t{misc}\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "corpus").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_corpus(tmp_path / "corpus"))

    return read


def forms(example):
    return [example.span.text[start:end] for start, end in example.span.words]


def test_each_format_is_told_by_its_first_row(read):
    kaist, sejong, entities = (next(read_corpus(path)) for path in (KAIST, KLUE_DP, KLUE_NER))
    assert kaist.relations[kaist.heads.index(0)] == "root" and len(kaist.upos) == len(forms(kaist))
    assert forms(sejong) == sejong.span.text.split() and sejong.heads[-1] == 0 and sejong.entities is None
    assert entities.entities and entities.heads is None
    assert [(example.span.text, example.entities) for example in read(CONTEST)] == [
        ("김 감독은 19일 부산에 갔다.", [(0, 1, "PS"), (6, 9, "DT"), (10, 12, "LC")]),
        ("비 <온다>", []),
    ]


@pytest.mark.parametrize("corpus", [KAIST, KLUE_DP, KLUE_NER, None])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: "\n\n" + text.replace("\n\n", "\n \n\n"),
        lambda text: text.replace("\n", " \n"),
        lambda text: unicodedata.normalize("NFD", text) if "# text" in text else text,
    ],
)
def test_a_resaved_file_reads_the_same(read, corpus, resave):
    text = corpus.read_text(encoding="utf-8") if corpus else CONTEST
    assert [example[2:] for example in read(resave(text))] == [example[2:] for example in read(text)]


def test_klue_entities_survive_editors(read):
    text = KLUE_NER.read_text(encoding="utf-8")
    expected = [example[1:] for example in read(text)]
    for resaved in (unicodedata.normalize("NFD", text), text.replace("\n \t", "\n\t"), text.replace("\n\n##", "\n##")):
        assert [example[1:] for example in read(resaved)] == expected
    assert read("#\tB-X\n1\tI-X\n2\tB-X\n")[0].entities == [(0, 2, "X"), (2, 3, "X")]


def test_multiword_tokens_and_empty_nodes_are_not_words(read):
    rows = [row("0.1", head="_"), row("1-2", "난", "_"), row(1, "나", 3), row(2, "는", 1), row("2.1"), row(3, "간다")]
    (example,) = read("# newdoc\n# sent_id = a\n# text = 난 간다\n" + "".join(rows))
    assert (example.name, example.span.text, example.heads) == ("a", "나는 간다", [3, 1, 0])
    assert forms(example) == ["나", "는", "간다"]


def test_conllu_may_hold_entities_with_or_without_a_tree(read):
    comments = '# text = 서울에 간다\n# entities = [[0, 2, "LC"]]\n'
    tree, bare = read(f"{comments}{row(1, '서울에', 2)}{row(2, '간다')}\n{comments}{row(1, '서울에 간다', '_', '_')}")
    assert tree.entities == bare.entities == [(0, 2, "LC")] and tree.heads == [2, 0] and bare.heads is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (row(1) + row(2, head=3), ":2: the head '3' is not a number from 0 to 2"),
        ("# a\n# b\n" + row(1) + row(2, head="_"), ":4: the head '_'"),
        (row(1) + "\n" + row("1-2") + row(1) + row(2), ":5: the sentence has a second root"),
        (row(1) + row(2, head=3) + row(3, head=2), ":2: the word is its own ancestor"),
        (row(1, head=2) + row(2, head=1), ":1: the word is its own ancestor"),
        (row(1, relation="_"), ":1: the word has no relation"),
        (row(1) + row(3), ":2: expected word 2, found '3'"),
        (row("1.0") + row("2.0"), ":1: expected word 1, found '1.0'"),
        (row("1-2"), ":1: the sentence has no words"),
        (row(1) + "# text = 말\n" + row(1), ":3: expected word 2, found '1': a blank line must follow"),
        (row(1) + "2 말 _ X _ _ 1 dep _ _\n", ":2: expected 10 fields with tabs between them, but found 1"),
        ("# a\nplain text\n", ":2: 1 tab-separated columns, where CoNLL-U has 10"),
        ("# entities = PS\n" + row(1), ":1: `# entities` must be a JSON list"),
        ('# entities = [[0, 2, "PS"]]\n' + row(1), ":1: the entity from 0 to 2 overlaps another or lies outside"),
        ("# text = 글\n# entities = []\n" + row(1), ":1: the words do not spell `# text`"),
        ("가\tO\n나\tPS\n", ":2: expected one character"),
        ("; 가\n1\t가\tNNG\tO\n", ":1: the sentence is not followed by its `$` line"),
        ("; 가\n$가\n1 가 NNG O\n", ":3: expected a morpheme row"),
        (row(1).encode("cp949"), " is not UTF-8"),
        ("# only a comment\n", " holds no sentence"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_line(read, content, message):
    with pytest.raises(InputError) as caught:
        read(content)
    assert f"corpus{message}" in str(caught.value)


@pytest.mark.parametrize(
    ("misc", "text"),
    [("SpaceAfter=No", "비가온다"), ("A=1| SpaceAfter=No ", "비가온다"), ("CorrectSpaceAfter=No", "비가 온다")],
)
def test_parsing_training_and_reading_back_see_the_same_spaces(read, tmp_path, misc, text):
    content = row(1, "비가", 2, misc=misc) + row(2, "온다")
    (block,) = conllu.read_blocks(content.splitlines())
    assert read(content)[0].span == conllu.span_of(block)
    assert conllu.span_of(block).text == next(saved.read(tmp_path / "corpus")).text == text
