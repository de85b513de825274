"""The columns of the tables that featurisers write and networks read. It imports nothing of ours.

Each class names the columns of one table, and its one instance holds their numbers: words[:, JAMO_WORD.subwords].
Rows hold counts and never positions. A `steps` column says how many rows of another table lie between this row's and
the next row's, so its running sum finds them.
"""

from typing import NamedTuple

ROOT, UNKNOWN, FIRST_KNOWN = 0, 1, 2
"""How a vocabulary's items are numbered."""
FOLLOWS_SPACE, STARTS_MORPHEME = 1, 2
MARKS = 4

ITEM = 0
"""The only column of `syllables` and `windows`, of the jamo featuriser's `subwords`, and of the target `tags`."""


class WordColumns(NamedTuple):
    """How every featuriser's `words` begins."""

    scheme: int = 0
    is_word: int = 1
    """0 for the root."""


class JamoWordColumns(NamedTuple):
    """For 비가 온다 as ▁비 가 ▁온다: the root's [0, 0, 1, 1], then [0, 1, 2, 2] and [0, 1, 2, 1]."""

    scheme: int = 0
    is_word: int = 1
    chars: int = 2
    subwords: int = 3


class JamoCharColumns(NamedTuple):
    """For the root, 비, 가, 온 and 다, `subword_steps` is [1, 1, 1, 0, 1] and `word_steps` is [1, 0, 1, 0, 1]."""

    syllable: int = 0
    marks: int = 1
    subword_steps: int = 2
    word_steps: int = 3


class AnalysedWordColumns(NamedTuple):
    """For 비가 온다 as 비 + 가, 오 + ㄴ다: the root's [0, 0, 1, 1], then [0, 1, 2, 2] twice."""

    scheme: int = 0
    is_word: int = 1
    morphemes: int = 2
    chars: int = 3
    """Only from the featuriser `characters`."""


class MorphemeColumns(NamedTuple):
    """ㄴ다 in 온다 has 2 syllables, and is fused, since it shares 온 with 오."""

    morpheme: int = 0
    tag: int = 1
    syllables: int = 2
    fused: int = 3
    """These two only from the featuriser `morphemes`."""


class AnalysedCharColumns(NamedTuple):
    """온 in 비가 온다 has the tag of its last morpheme, ㄴ다, the marks 3, and 0 word steps."""

    syllable: int = 0
    tag: int = 1
    marks: int = 2
    word_steps: int = 3
    subword_steps: int = 4


class WindowedColumns(NamedTuple):
    """A pretrained encoder's `subwords`. For [CLS] 비가 온다 [SEP], `starts_window` is [1, 0, 0, 0]."""

    token: int = 0
    starts_window: int = 1


class GoldColumns(NamedTuple):
    """The targets for each row of `words`, counted from 1. 비가 in 비가 온다 has the head 3; 0 is unlabelled."""

    head: int = 0
    relation: int = 1
    upos: int = 2


WORD, GOLD = WordColumns(), GoldColumns()
JAMO_WORD, JAMO_CHAR = JamoWordColumns(), JamoCharColumns()
ANALYSED_WORD, ANALYSED_CHAR = AnalysedWordColumns(), AnalysedCharColumns()
MORPHEME, WINDOWED = MorphemeColumns(), WindowedColumns()
