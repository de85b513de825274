import pickle

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from support.handmade import refused, sentence
from support.tools import missing
from yeonri import Document

try:
    import spacy
    from spacy.matcher import DependencyMatcher
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from yeonri import spacy_pipeline
except ModuleNotFoundError:
    spacy = None

ROWS = """민수가 4 NP_SBJ 민수/NNP+가/JKS
    '서울 3 NP '/SS+서울/NNP
    시청'에 4 NP_AJT 시청/NNG+'/SS+에/JKB
    갔다. 0 VP 가/VV+었/EP+다/EF+./SF"""
EXAMPLE = sentence(ROWS, entities=[("민수", "PS"), ("서울 시청", "LC")], disputed=[3])


@pytest.fixture(autouse=True, scope="module")
def _needs_spacy():
    if spacy is None:
        missing("spacy")


@pytest.fixture(scope="module")
def nlp():
    return spacy_pipeline.load(threads=1)


def convert(text, *sentences):
    return spacy_pipeline.to_doc(Document(text, sentences), Vocab())


def test_a_word_is_cut_where_an_entity_ends_inside_it():
    doc = convert(EXAMPLE.text, EXAMPLE)
    assert doc.text == EXAMPLE.text
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("민수", "PS"), ("서울 시청", "LC")]
    assert [(token.text, token.dep_, token.head.text, token.tag_) for token in doc] == [
        ("민수", "NP_SBJ", "갔다.", "NNP"),
        ("가", "case", "민수", "JKS"),
        ("'", "punct", "서울", "SS"),
        ("서울", "NP", "시청", "NNP"),
        ("시청", "NP_AJT", "갔다.", "NNG"),
        ("'에", "case", "시청", "SS+JKB"),
        ("갔다.", "ROOT", "갔다.", "VV+EP+EF+SF"),
    ]
    assert [(token._.agreed, token._.confidence) for token in doc[3:6]] == [(True, 0.9), (False, 0.9), (None, None)]


def test_matchers_displacy_and_docbin_work():
    doc = convert(EXAMPLE.text, EXAMPLE)
    matcher = DependencyMatcher(doc.vocab)
    person = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "who", "RIGHT_ATTRS": {"DEP": "NP_SBJ", "ENT_TYPE": "PS"}}
    matcher.add("who", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}, person]])
    assert [[doc[at].text for at in tokens] for _, tokens in matcher(doc)] == [["갔다.", "민수"]]
    assert "NP_AJT" in spacy.displacy.render(doc, style="dep")
    assert "서울 시청" in spacy.displacy.render(doc, style="ent")
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(Vocab())
    assert copy.to_json() == doc.to_json()
    assert copy[4]._.agreed is False


@pytest.mark.parametrize("rows", ["비가 2 NP_SBJ; 온다 0 VP", "비가; 온다"])
def test_sentences_white_space_and_refusals(rows):
    text = "\n 긴 글  비가\t온다\n\n비가 온다 \n"
    first = refused("긴 글")
    first.start = 2
    doc = convert(text, first, sentence(rows, start=7, text="비가\t온다"), sentence(rows, start=14))
    assert doc.text == text
    assert [each.text.strip() for each in doc.sents] == ["긴 글", "비가\t온다", "비가 온다"]
    assert doc._.parse_errors == ((2, 5, "too long"),)


@given(
    st.lists(st.sampled_from([*" \n\t\u200b\u3000.'(😀\x00", "서울에", "김민수가", "3명", "갔다", "\u1100\u1161"])).map(
        "".join
    )
)
@example("")
@example(" ")
def test_any_text_comes_back_with_the_librarys_entities_and_sentences(nlp, parser, text):
    doc, document = nlp(text), parser.parse(text)
    assert doc.text == text
    assert [(e.text, e.start_char, e.end_char, e.label_) for e in doc.ents] == list(document.entities)
    if document.sentences:
        assert len(list(doc.sents)) == len(document)


def test_pipe_batches_and_carries_context(nlp, monkeypatch):
    parser = nlp.get_pipe("yeonri")._parser
    batches, parse_batch = [], parser.parse_batch
    monkeypatch.setattr(
        parser, "parse_batch", lambda spans, options: batches.append(spans) or parse_batch(spans, options)
    )
    texts = [(f"{number}명이 서울에 갔다.", number) for number in range(50)]
    assert [(doc.text, number) for doc, number in nlp.pipe(texts, as_tuples=True)] == texts
    assert len(batches) == 1


def test_options_survive_saving_and_pickling(tmp_path):
    nlp = spacy_pipeline.load(scheme="ud", morphemes=False, threads=1)
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = copy("비가 온다.")
        assert (doc[-1].text, doc[-1].pos_, doc[-1].dep_, doc[-1].tag_) == (".", "PUNCT", "punct", "")
