import dataclasses
import gc
import pickle
import subprocess
import sys
import weakref
from xml.etree import ElementTree

import pytest
from hypothesis import given

import yeonri
from support.handmade import of_heads, refused, sentence, trees
from yeonri import Document, Entity, InputError, Morpheme, Word

ROWS = """민수가 4 NP_SBJ 민수/NNP+가/JKS
    새 3 DP 새/MM
    책을 4 NP_OBJ 책/NNG+을/JKO
    읽었다 0 VP 읽/VV+었/EP+다/EF"""
EXAMPLE = sentence(ROWS, entities=[("민수", "PS")], start=10, text="민수가 새  책을 읽었다")


def test_offsets_count_from_the_start_of_the_document():
    morphemes = (Morpheme("민수", "NNP", 10, 12), Morpheme("가", "JKS", 12, 13))
    assert EXAMPLE[0] == Word(1, "민수가", 10, 13, 4, "NP_SBJ", None, 0.9, True, morphemes)
    assert EXAMPLE[0].morphemes[1].tag == "JKS"
    assert EXAMPLE.entities == (Entity("민수", 10, 12, "PS"),)


def test_head_children_and_subtree():
    subject, new, book, read = EXAMPLE
    assert EXAMPLE.root == read
    assert (EXAMPLE.head(new), EXAMPLE.head(read)) == (book, None)
    assert (EXAMPLE.children(read), EXAMPLE.children(new)) == ((subject, book), ())
    phrase = EXAMPLE.subtree(book)
    assert (str(phrase), phrase.start, phrase.end, phrase.head, phrase.words) == ("새  책을", 14, 19, book, (new, book))


def test_a_subtree_skips_words_that_cross_into_it():
    crossing = of_heads([3, 4, 4, 0])
    assert crossing.subtree(crossing[2]).text == "말1 말3"


@given(trees())
def test_a_subtree_is_the_word_and_its_childrens_subtrees(heads):
    parsed = of_heads(heads)
    assert parsed.subtree(parsed.root).text == parsed.text
    for word in parsed:
        below = [each for child in parsed.children(word) for each in parsed.subtree(child).words]
        assert list(parsed.subtree(word).words) == sorted([word, *below])


def test_walking_needs_a_tree_and_the_sentences_own_word():
    bare = sentence("비가; 온다")
    with pytest.raises(InputError, match="trees=True"):
        bare.children(bare[0])
    for stranger in (bare[0], 1):
        with pytest.raises(InputError, match="own words"):
            EXAMPLE.head(stranger)
    assert refused("긴 글").root is None


def test_results_survive_pickling():
    document = Document(" " * 10 + EXAMPLE.text, (EXAMPLE,))
    assert pickle.loads(pickle.dumps(document)) == document
    assert pickle.loads(pickle.dumps(document.predicates)) == EXAMPLE.predicates
    assert list(map(str, document.noun_phrases)) == ["민수", "새  책"]


def test_a_predicate_pickled_by_the_first_release_opens_unasserted():
    (predicate,) = EXAMPLE.predicates
    old = object.__new__(yeonri.Predicate)
    old.__setstate__(predicate.__getstate__()[:10])
    assert old == dataclasses.replace(predicate, mood="unspecified", asserted=False)


def test_predicates_and_their_phrases_are_frozen_and_hashable():
    (predicate,) = EXAMPLE.predicates
    assert (type(predicate), type(predicate.subject)) == (yeonri.Predicate, yeonri.Phrase)
    assert {predicate, dataclasses.replace(predicate)} == {predicate}
    with pytest.raises(dataclasses.FrozenInstanceError):
        predicate.subject.text = ""


def test_what_is_kept_from_a_sentence_does_not_keep_its_batch():
    gc.disable()
    try:
        parsed = sentence(ROWS)
        batch = weakref.ref(parsed._columns)
        kept = parsed.words, parsed.predicates, parsed.noun_phrases, parsed.subtree(parsed.root)
        del parsed
        assert batch() is None
        assert all(kept)
    finally:
        gc.enable()


def test_importing_needs_only_the_standard_library():
    code = """
import sys
before = set(sys.modules)
import yeonri.document
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["yeonri"]


def test_notebooks_get_drawings_of_the_first_sentences():
    assert "민수가" in "".join(ElementTree.fromstring(EXAMPLE._repr_svg_()).itertext())
    assert EXAMPLE._repr_svg_() in EXAMPLE._repr_html_()
    long = Document("", (EXAMPLE,) * 25)
    assert long._repr_html_().count("<svg") == long._repr_svg_().count('class="sentence"') == 20
    assert "5 more" in long._repr_html_()


def test_explains_a_label_in_korean_and_english():
    explanation = yeonri.explain("NP_AJT")
    assert "부사어" in explanation.korean
    assert "adverbial" in explanation.english
    assert (yeonri.explain("NP").kind, yeonri.explain("NP", "morpheme").english) == ("relation", "pronoun")
    with pytest.raises(InputError, match="'NOPE' is not a known label"):
        yeonri.explain("NOPE")


def test_explains_every_label_of_the_bundled_model(parser):
    manifest = parser.pipeline.model.manifest
    labels = [(label, "entity") for label in manifest.entity_labels]
    for scheme in manifest.schemes:
        labels += [(label, "relation") for label in scheme.relations] + [(label, "upos") for label in scheme.upos]
    text = "아, 그 ‘풋사과’ 3개는 #맛집 a@b.kr https://a.kr 에서 깨끗이 씻었어용ㅋㅋ… 韓國 OK~ 😀"
    labels += [(each.tag, "morpheme") for parsed in parser.parse(text) for word in parsed for each in word.morphemes]
    assert {kind for _, kind in labels} == {"entity", "relation", "upos", "morpheme"}
    for label, kind in labels:
        assert yeonri.explain(label, kind).korean


def test_predicates_and_phrases_as_plain_data():
    (predicate,) = sentence("비가 2 NP_SBJ 비/NNG+가/JKS; 오면 0 VP 오/VV+면/EC", start=3).predicates
    assert predicate.to_dict() == {
        "lemma": "오다",
        "text": "오면",
        "word": 2,
        "subject": {"text": "비", "start": 3, "end": 4, "head": 1, "particle": "가", "conjuncts": []},
        **dict.fromkeys(["object", "complement", "topic", "modifies"]),
        "adverbials": [],
        "negated": False,
        "mood": "condition",
        "asserted": False,
    }
