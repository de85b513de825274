from support.toys import KAIST, KLUE_DP
from yeonri.columns import Span
from yeonri.formats.corpora import Example, read_corpus
from yeonri.training.data.unspacing import joined, with_joined


def forms(example):
    return [example.span.text[start:end] for start, end in example.span.words]


def test_a_joined_word_has_the_arc_and_tag_of_the_head():
    span = Span.from_words(["먹고", "싶은", "서울", "음식"], [True] * 4)
    relations, upos = ["acl", "aux", "compound", "root"], ["VERB", "AUX", "PROPN", "NOUN"]
    example = joined(joined(Example(1, "", span, [4, 1, 4, 0], relations, upos, [(6, 8, "LC")]), 3), 1)
    assert (example.span.text, forms(example)) == ("먹고싶은 서울음식", ["먹고싶은", "서울음식"])
    assert example[3:] == ([2, 0], ["acl", "root"], ["VERB", "NOUN"], [(5, 7, "LC")])


def test_joined_sentences_keep_their_letters_and_stay_trees():
    before = [*read_corpus(KAIST), *read_corpus(KLUE_DP)]
    after = list(with_joined(before, 1))
    assert sum(len(new.heads) < len(old.heads) for old, new in zip(before, after, strict=True)) > len(before) / 2
    for old, new in zip(before, after, strict=True):
        assert "".join(forms(new)) == "".join(forms(old)) == new.span.text.replace(" ", "")
        assert len(new.heads) == len(new.relations) == len(forms(new)) and new.heads.count(0) == 1
        ancestors = list(new.heads)
        for _ in new.heads:
            ancestors = [word and new.heads[word - 1] for word in ancestors]
        assert not any(ancestors)
    assert list(with_joined(before, 0)) == before
