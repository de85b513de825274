import multiprocessing
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.texts import texts
from yeonri import ModelError
from yeonri.columns import Span
from yeonri.formats.corpora import read_corpus
from yeonri.morphology.dictionary import UserDictionary
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.morphology.reader import ReaderAnalyser, choosing
from yeonri.morphology.reader.analyser import shared_lexicon
from yeonri.morphology.reader.entries import NO_MATCHES
from yeonri.morphology.reader.network import BUNDLED, Reader, shared_reader
from yeonri.morphology.reader.readings import BEGINS, ENDINGS, FIRST_TAG, LAST_TAG, STEPS
from yeonri.segmentation.words import tokenize

FIXTURES = Path(__file__).parents[1] / "fixtures"
SENTENCES = [example.span.text for name in ("kaist.conllu", "klue-dp.tsv") for example in read_corpus(FIXTURES / name)]
ENTRIES = """\
한정의
갓생살이\tNNG
하늘 바다 여행사\tNNP
C++\tNNP
레알\tMAG
은\tNNG
킹받\tVA
쀼럽\tVA-I
꿀빨\tVV
삐꾸르\tVV
뇌절치\tVV
넘흐\t너무/MAG
사겼다\t사귀/VV + 었/EP + 다/EF
왓슴돠\t오/VV + 았/EP + 습니다/EF
아바라\t아이스/NNG + 바닐라/NNG + 라테/NNG
요$\t욤/EF
ᆸ니다$\tᆷ돠/EF
"""


def words_of(spans, analyser=None, split_punctuation=False):
    """Each word's morphemes, as form/TAG+form/TAG."""
    spans = [spans] if isinstance(spans, str | Span) else spans
    tokenized = tokenize([Span(s) if isinstance(s, str) else s for s in spans], split_punctuation=split_punctuation)
    found = (analyser or ReaderAnalyser()).analyse(tokenized)
    tagged = iter(found.tagged_forms())
    return ["+".join(islice(tagged, count)) for count in found.word_counts(tokenized).tolist()]


def with_entries(folder, entries):
    (folder / "words.tsv").write_text(entries, encoding="utf-8")
    return ReaderAnalyser(UserDictionary(folder / "words.tsv"))


@pytest.fixture(scope="module")
def informed(tmp_path_factory):
    return with_entries(tmp_path_factory.mktemp("dictionary"), ENTRIES)


@pytest.mark.parametrize("spell", [str, lambda text: unicodedata.normalize("NFD", text), "\u200b".join])
def test_forms_and_tags(spell):
    assert words_of(spell("난 친구를 도왔다.")) == ["나/NP+ㄴ/JX", "친구/NNG+를/JKO", "돕/VV+었/EP+다/EF+./SF"]


def test_contracted_morphemes_share_a_character():
    found = ReaderAnalyser().analyse(tokenize([Span("눈"), Span("비가 온다.")], split_punctuation=False))
    assert found.forms.tolist() == ["눈", "비", "가", "오", "ㄴ다", "."]
    assert (found.starts.tolist(), found.ends.tolist()) == ([0, 1, 2, 4, 4, 6], [1, 2, 3, 5, 6, 7])


def test_most_words_are_analysed_exactly_as_by_kiwi():
    ours, theirs = words_of(SENTENCES), words_of(SENTENCES, plain_kiwi())
    assert np.mean([a == b for a, b in zip(ours, theirs, strict=True)]) > 0.9


@pytest.mark.parametrize("noun", ["치마", "하마", "바지", "사과", "운동화"])
def test_a_lone_noun_stays_whole(noun):
    assert words_of(noun) in ([f"{noun}/NNG"], [f"{noun}/NNP"])


def test_a_straight_quote_that_opens_is_read_as_a_curly_one():
    straight, curly = (words_of(f"{quote}야, 이리 와 봐.") for quote in '"“')
    assert straight[0] == '"/SS+야/IC+,/SP'
    assert straight[1:] == curly[1:]


def test_morphemes_stop_at_the_edges_of_words():
    assert words_of("help@example.com", None, True) == ["help/SL", "@/SW", "example/SL", "./SF", "com/SL"]
    assert words_of(Span.from_words(["컴퓨", "터를"], [False, False])) == ["컴퓨/NNG", "터/NNG+를/JKO"]


def test_a_grapheme_is_one_morpheme():
    assert words_of("👍🏻 🇰🇷") == ["👍🏻/SW", "🇰🇷/SW"]


entry_pieces = st.sampled_from(
    ["하늘 바다", "여행사", "쀼러워", "C++", "사겼다", "욤", "감돠", "아바라", "삐꿀러", "은", " "]
)
sentence_lists = st.lists(st.one_of(texts, st.text(max_size=30), st.lists(entry_pieces).map("".join)), max_size=3)


@settings(max_examples=300)
@given(sentence_lists, st.booleans(), st.booleans(), st.randoms(use_true_random=False))
def test_morphemes_fill_their_words(informed, sentences, split_punctuation, ready_made, chance):
    spans = [Span(text) for text in sentences]
    if ready_made:
        letters = "".join(tokenize(spans, split_punctuation=False).texts).replace(" ", "")
        cuts = [0, *(at for at in range(1, len(letters)) if chance.random() < 0.4), len(letters)]
        forms = [letters[a:b] for a, b in pairwise(cuts) if a < b]
        spans = [Span.from_words(forms, [False] * len(forms))]
    tokenized = tokenize(spans, split_punctuation=split_punctuation)
    for analyser in ReaderAnalyser(), informed:
        found = analyser.analyse(tokenized)
        forms = found.forms.tolist()
        assert len(forms) == len(found.tags.tolist()) == len(found.starts)
        assert all(form and " " not in form for form in forms)
        words = np.arange(len(tokenized.word_starts)).repeat(found.word_counts(tokenized))
        assert (tokenized.word_starts[words] <= found.starts).all()
        assert ((found.starts < found.ends) & (found.ends <= tokenized.word_ends[words])).all()
        covered = {at for start, end in zip(found.starts, found.ends, strict=True) for at in range(start, end)}
        assert covered == set(np.flatnonzero(tokenized.codes != ord(" ")))


def test_a_sentence_gets_the_same_answer_in_any_batch_or_thread():
    sentences = ["", *SENTENCES, "", " ".join(SENTENCES)[:3000], "가", ""]
    alone = [word for sentence in sentences for word in words_of(sentence)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(words_of, [sentences] * 3)) == [alone] * 3


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_too():
    expected = words_of(SENTENCES)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(words_of, [SENTENCES]).get(120) == expected


def test_the_search_finds_the_best_readings_that_fit():
    tables, lexicon, chance = shared_reader().tables, shared_lexicon(None), np.random.default_rng(0)
    numbers = tables.alphabet[[*map(ord, "갔던가")]].astype(np.int32)
    choices = [[(slot, row) for slot, row in enumerate(tables.slots[number]) if row >= 0] for number in numbers]
    readings = tables.readings.tolist()

    def penalty(path):
        state, cost = choosing.START, 0
        for reading in (readings[row] for _, row in path):
            if reading[FIRST_TAG] == BEGINS:
                cost += choosing.CLASHES[state, int(ENDINGS[-1 - reading[STEPS]])]
            elif reading[FIRST_TAG] != state:
                return np.inf
            state = reading[LAST_TAG]
        return cost + choosing.CLASHES[state, 0]

    paths = [(path, cost) for path in product(*choices) if (cost := penalty(path)) < np.inf]
    for _ in range(10):
        scores = chance.normal(0, 4, (3, tables.slots.shape[1])).astype(np.float32)
        chosen = np.zeros(3, np.int32)
        choosing.choose(scores, 0, numbers, np.array([True, False, False]), tables.slots, lexicon, NO_MATCHES, chosen)
        best, _ = max(paths, key=lambda p: sum(scores[at, slot] for at, (slot, _) in enumerate(p[0])) - p[1])
        assert chosen.tolist() == [row for _, row in best]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("담당자는 한정의 과장입니다.", "한정의/NNP"),
        ("요즘 갓생살이를 한다.", "갓생살이/NNG+를/JKO"),
        ("어제 하늘 바다 여행사에 갔다.", "하늘/NNP 바다/NNP 여행사/NNP+에/JKB"),
        ("어제 하늘바다여행사에 갔다.", "하늘바다여행사/NNP+에/JKB"),
        ("나는 C++를 배운다.", "C++/NNP+를/JKO"),
        ("이거 레알 좋다.", "레알/MAG"),
        ("그 사람은 은을 샀다.", "사람/NNG+은/JX 은/NNG+을/JKO"),
        ("진짜 킹받는 일이다.", "킹받/VA+는/ETM"),
        ("정말 쀼러웠다.", "쀼럽/VA+었/EP+다/EF+./SF"),
        ("정말 쀼러운 사람이다.", "쀼럽/VA+은/ETM"),
        ("혼자 꿀빤다.", "꿀빨/VV+ㄴ다/EF+./SF"),
        ("그가 삐꿀렀다.", "삐꾸르/VV+었/EP+다/EF+./SF"),
        ("또 뇌절쳤다.", "뇌절치/VV+었/EP+다/EF+./SF"),
        ("나는 넘흐 좋다.", "넘흐/MAG"),
        ("둘이 사겼다.", "사귀/VV+었/EP+다/EF+./SF"),
        ("제가 왓슴돠", "오/VV+었/EP+습니다/EF"),
        ("여기 아바라 주세요.", "아이스/NNG+바닐라/NNG+라테/NNG"),
        ("밥을 먹었어욤.", "먹/VV+었/EP+어욤/EF+./SF"),
        ("지금 학교에 감돠.", "가/VV+ㅁ돠/EF+./SF"),
    ],
)
def test_each_kind_of_entry(informed, text, expected):
    assert f" {expected} " in f" {' '.join(words_of(text, informed))} "


def test_entries_leave_other_text_alone(informed):
    assert words_of(SENTENCES, informed) == words_of(SENTENCES)
    assert "한정의/NNP" not in " ".join(words_of("한정 의 뜻", informed))


def test_scores_and_lengths_decide_between_entries(tmp_path):
    text = "오늘 초코나무숲을 먹었다."
    assert words_of(text, with_entries(tmp_path, "초코\n나무숲\n초코나무숲"))[1] == "초코나무숲/NNP+을/JKO"
    assert words_of(text, with_entries(tmp_path, "초코나무숲\n초코나무숲\tNNG\t3"))[1] == "초코나무숲/NNG+을/JKO"
    assert words_of(text, with_entries(tmp_path, "초코나무숲\tIC\t-30")) == words_of(text)
    assert words_of("그는 갔다.", with_entries(tmp_path, "는\tNNG\t40"))[0].endswith("는/NNG")
    assert words_of(text, with_entries(tmp_path, "# nothing")) == words_of(text)


def test_it_needs_neither_kiwi_nor_torch():
    program = """
import sys
from yeonri.columns import Span
from yeonri.morphology.reader import ReaderAnalyser
from yeonri.segmentation.words import tokenize
print(ReaderAnalyser().analyse(tokenize([Span("비가")], split_punctuation=False)).starts[0])
assert not {"kiwipiepy", "torch"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], check=True, capture_output=True).stdout.strip() == b"0"


def test_the_bundled_reader_is_small():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 15_000_000


def test_a_folder_without_a_reader_is_named(tmp_path):
    with pytest.raises(ModelError, match=tmp_path.name):
        Reader(tmp_path)
