import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

import yeonri
from support.sentences import SENTENCES
from support.trees import is_valid
from yeonri.columns import Span
from yeonri.options import DECODERS, MAX_CHARACTERS, MAX_WORDS

QUICK = {"split": "none", "morphemes": False}


def shuffled_sentences(seed, number):
    """Real words in any order, on which the two parsers often differ."""
    chance, words = random.Random(seed), " ".join(SENTENCES).split()
    return [" ".join(chance.choices(words, k=chance.choice([1, 2, 5, 9, 14, 23, 60]))) for _ in range(number)]


def test_parses_a_plain_sentence(parser):
    (sentence,) = parser.parse("박지민이 어제 부산에서 친구를 만났다.")
    assert [word.head for word in sentence] == [5, 5, 5, 5, 0]
    assert [word.deprel for word in sentence] == ["NP_SBJ", "NP_AJT", "NP_AJT", "NP_OBJ", "VP"]
    assert {("박지민", "PS"), ("부산", "LC")} <= {(entity.text, entity.label) for entity in sentence.entities}
    assert [(morpheme.form, morpheme.tag) for morpheme in sentence.words[3].morphemes] == [
        ("친구", "NNG"),
        ("를", "JKO"),
    ]
    assert sentence.rounds == 1 and sentence.converged
    assert all(word.agreed and 0.5 < word.confidence <= 1 for word in sentence)


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
@pytest.mark.parametrize("decoder", DECODERS)
def test_every_output_is_a_tree_of_its_scheme(parser, scheme, decoder):
    texts = [*SENTENCES, *shuffled_sentences(0, 80)]
    for (sentence,) in parser.parse_many(texts, scheme=scheme, decoder=decoder, **QUICK):
        sejong = scheme == "sejong"
        assert is_valid([0, *(word.head for word in sentence)], head_final=sejong, projective=sejong)
        assert sejong or all((word.head == 0) == (word.deprel == "root") and word.upos for word in sentence)
        assert (sentence.rounds > 0) == decoder.startswith("dual")


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
def test_a_sentence_gets_the_same_answer_in_any_batch(parser, scheme):
    texts = [*SENTENCES, *shuffled_sentences(1, 250)]
    alone = {text: parser.parse(text, scheme=scheme, **QUICK) for text in texts}
    for seed, threads in enumerate([1, 3]):
        random.Random(seed).shuffle(texts)
        batched = yeonri.load(threads=threads, scheme=scheme, **QUICK).parse_many(texts)
        assert list(batched) == [alone[text] for text in texts]


def test_one_parser_serves_many_threads(parser):
    expected = [parser.parse(text) for text in SENTENCES]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser.parse, SENTENCES)) == expected


@pytest.mark.parametrize("threads", [1, 2])
def test_parse_many_is_lazy_and_keeps_blank_texts_in_place(threads):
    texts = (["", "비가 온다. 춥다.", " \n"][number % 3] for number in count())
    documents = islice(yeonri.load(threads=threads, morphemes=False).parse_many(texts), 3000)
    assert [len(document) for document in documents] == [0, 2, 0] * 1000


def test_a_bad_item_loses_none_of_those_before_it(parser):
    documents = parser.parse_many(["비가 온다.", None], **QUICK)
    assert next(documents).text == "비가 온다."
    with pytest.raises(TypeError, match="must be a str"):
        next(documents)


def test_sentences_at_the_limits_parse_and_those_past_them_get_their_own_error(parser):
    lines = ["비 " * MAX_WORDS, "비 " * (MAX_WORDS + 1), "𠮷" * MAX_CHARACTERS, "가" * (MAX_CHARACTERS + 1), "춥다."]
    document = parser.parse("\n".join(lines), split="lines", morphemes=False)
    assert [len(sentence) for sentence in document] == [MAX_WORDS, 0, 1, 0, 1]
    assert [bool(sentence.error) for sentence in document] == [False, True, False, True, False]
    assert "513 words" in document[1].error
    assert document[4].words[0].deprel == parser.parse("춥다.")[0].words[0].deprel


def test_a_batch_of_nothing_but_refusals(parser):
    assert [s.error for s in parser.parse_spans([Span("\u200b")])] == ["the sentence has no visible text"]


def test_ready_made_words_are_kept(parser):
    sentence = parser.parse_words(["New York", "에", "갔다", "."], [False, True, False, False], scheme="ud")
    assert sentence.text == "New York에 갔다."
    assert [word.form for word in sentence] == ["New York", "에", "갔다", "."]
    assert parser.parse_words(["비", " "]).error == "word 2 is empty"


def test_layers_can_be_left_out(parser):
    (sentence,) = parser.parse("박지민이 부산에 갔다.", trees=False, morphemes=False)
    assert sentence.entities and all(word.head is None and not word.morphemes for word in sentence)
    assert parser.parse("박지민이 부산에 갔다.", entities=False).entities == ()


def test_results_pickle(parser):
    documents = list(parser.parse_many(SENTENCES))
    assert pickle.loads(pickle.dumps(documents)) == documents


@pytest.mark.parametrize("option", [{"scheme": "penn"}, {"decoder": "best"}, {"split": "commas"}, {"device": "tpu"}])
def test_an_unknown_option_is_named(option):
    with pytest.raises(yeonri.InputError, match=next(iter(option.values()))):
        yeonri.load(**option)


@pytest.mark.parametrize(
    "program, unwanted",
    [
        ("import yeonri.document", {"numpy", "numba", "regex", "click"}),
        (
            "import yeonri; yeonri.load(morphemes=False).parse('비가 온다. 춥다.')",
            {"torch", "transformers", "kiwipiepy"},
        ),
        ("import yeonri.encoders.onnx, yeonri.model", {"numba", "kiwipiepy", "torch"}),
    ],
)
def test_imports_stay_light(program, unwanted):
    result = subprocess.run(
        [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert not unwanted & set(result.stdout.split())


def test_a_result_that_was_dropped_is_not_kept_by_its_batch(parser):
    results = parser.parse_spans([Span("비가 온다.")] * 3, morphemes=False)
    words, lone = next(results).words, parser.parse("비가 온다.")[0].words
    assert sys.getrefcount(words) == sys.getrefcount(lone)
