import re

from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from yeonri.columns import Span
from yeonri.model import BUNDLED
from yeonri.segmentation.words import tokenize
from yeonri.text.featurisers.jamo import TOKENIZER, JamoFeaturiser
from yeonri.text.normalise import is_normal
from yeonri.text.subwords import AFTER_SPACE, ROOT, to_jamo

FEATURISER, REFERENCE = JamoFeaturiser(BUNDLED), Tokenizer.from_file(str(BUNDLED / TOKENIZER))
PARTS = ["학교", "에서", "했", "습니다", "는", "뷁", "ㅋㅋ", "the", "2024", " ", " ", ".", "(", "鬱", "é", "ȸ"]


def tables(*texts):
    return FEATURISER.featurise(tokenize([Span(text) for text in texts], split_punctuation=False), 0).features.tables


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=8).map("".join).filter(is_normal))
def test_merges_agree_with_tokenizers(text):
    pieces = re.findall(r" ?(?:(?:\w|(?<=\d)\.(?=\d))+|\.{2,}|\S)", " " + text)
    expected = [token for piece in pieces for token in REFERENCE.encode(to_jamo(piece).replace(" ", AFTER_SPACE)).ids]
    assert tables(text)["subwords"][:, 0].tolist() == [ROOT, *expected]


def test_unknown_characters_are_spelt_in_bytes():
    tokens = [REFERENCE.id_to_token(token) for token in tables("𠮷")["subwords"][1:, 0]]
    assert tokens == [AFTER_SPACE, *(f"<0x{byte:02X}>" for byte in "𠮷".encode())]


@given(st.lists(st.text(max_size=80), max_size=3))
def test_counts_add_up(texts):
    own = tables(*texts)
    assert own["words"][:, 2].sum() == len(own["chars"])
    assert own["words"][:, 3].sum() == own["chars"][:, 2].sum() == len(own["subwords"])
    assert own["chars"][:, 3].sum() == len(own["words"])
    assert (own["subwords"] == ROOT).sum() == len(texts)
    assert (own["words"][:, 2:] > 0).all()
