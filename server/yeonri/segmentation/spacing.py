"""Putting in the spaces that a writer left out, as in 가격이싸고 품질이좋아요.

A linear model over hashed syllables picks the sentences that may lack one, and the reader reads only those. People
join nouns as they please, so a likely space is not enough: a sentence is changed only if the reader's tags prove that
one is missing. Its writer is then known to leave spaces out, and the other likely ones go in too.
"""

import re
from collections.abc import Sequence

import numpy as np

from yeonri.columns import Span
from yeonri.model.compiled import kernel
from yeonri.model.ragged import Array
from yeonri.morphology.dictionary import UserDictionary
from yeonri.morphology.reader.analyser import shared_lexicon
from yeonri.morphology.reader.choosing import choose
from yeonri.morphology.reader.entries import ENDING, Lexicon, Matches, matches_in
from yeonri.morphology.reader.features import Rows, cues_of, rows_of
from yeonri.morphology.reader.network import CUE_STEP, shared_reader
from yeonri.morphology.reader.readings import BEGINS, FIRST_TAG, LAST_TAG, MAY_OPEN_WORD, PAUSES, PROOFS, STEPS
from yeonri.options import MAX_WORDS
from yeonri.text.tokenized import SPACE, Tokenized

SUSPECT = -1.0
"""The linear model's log odds of a missing space, above which the reader is asked."""
PROVEN, LIKELY = 4.0, 0.0
"""The reader's log odds above which a space counts as proof if the tags agree, and above which it then goes in."""
FIRST_SYLLABLE, LAST_SYLLABLE = ord("가"), ord("힣")
_address = re.compile(
    r"(?:[A-Za-z]://|www\.|[A-Za-z]:\\|(?<![^ ])[~.]*/(?=[^ ]*[/.]))[^ ]+|(?<![^ ])[#@][^ ]+|[^ ]*[_@][^ ]*"
)
"""Addresses, paths, hashtags and the names of files, which may hold Korean words that are run together on purpose."""


def respaced(
    tokenized: Tokenized, spans: Sequence[Span], *, split_punctuation: bool, dictionary: UserDictionary | None = None
) -> Tokenized:
    """The batch with its missing spaces put in and its words found again, or the same batch if none is missing."""
    places = missing_spaces(tokenized, spans, dictionary)
    if len(places) == 0:
        return tokenized
    # Each place starts a word, unless it did already. A sentence that would get too many words is left as it is.
    sentences = tokenized.char_offsets.searchsorted(places, "right") - 1
    new = ~tokenized.piece_starts[places] if split_punctuation else np.ones(len(places), np.bool_)
    fits = (np.diff(tokenized.word_offsets) + np.bincount(sentences[new], minlength=len(spans)) <= MAX_WORDS)[sentences]
    return _with_spaces(tokenized, places[fits]) if fits.any() else tokenized


def missing_spaces(tokenized: Tokenized, spans: Sequence[Span], dictionary: UserDictionary | None) -> Array:
    """The characters that a space belongs before, in order."""
    reader, codes = shared_reader(), tokenized.codes
    tables, starts, ends = reader.tables, tokenized.char_offsets[:-1], tokenized.char_offsets[1:]
    rows = rows_of(codes, starts, ends, tables.alphabet)
    suspicion = _suspicion(cues_of(rows.numbers, rows.spaced, len(tables.cues)), tables.cues, rows, codes)
    suspects = [at for at in np.flatnonzero(suspicion > SUSPECT / CUE_STEP).tolist() if spans[at].words is None]
    if not suspects:
        return np.zeros(0, np.int64)

    rows, lexicon = rows_of(codes, starts[suspects], ends[suspects], tables.alphabet), shared_lexicon(dictionary)
    matches = matches_in(lexicon, codes, rows)
    chosen, odds = np.empty(len(rows.numbers), np.int32), np.empty(len(rows.numbers), np.float32)
    for base, scores in reader.scores(rows):
        choose(scores, base, rows.numbers, rows.spaced, tables.slots, lexicon, matches, chosen)
        odds[base : base + len(scores)] = scores[:, -1]
    for sentence in suspects:
        for match in _address.finditer(tokenized.texts[sentence]):
            first, stop = rows.characters.searchsorted(starts[sentence] + np.array(match.span()))
            odds[first + 1 : stop] = -np.inf
    return _places(odds, chosen, rows, lexicon, matches, codes, tokenized.raw_starts, PROVEN, LIKELY)


@kernel
def _suspicion(cues: Array, weights: Array, rows: Rows, codes: Array) -> Array:
    """For each sentence, the highest sum of cues before a syllable within a word."""
    highest = np.empty(len(rows.offsets) - 1, np.int64)
    for sentence in range(len(highest)):
        highest[sentence] = -(1 << 30)
        for row in range(rows.offsets[sentence], rows.offsets[sentence + 1]):
            if not rows.spaced[row] and FIRST_SYLLABLE <= codes[rows.characters[row]] <= LAST_SYLLABLE:
                total = 0
                for cue in cues[row]:
                    total += weights[cue]
                highest[sentence] = max(highest[sentence], total)
    return highest


@kernel
def _places(
    odds: Array,
    chosen: Array,
    rows: Rows,
    lexicon: Lexicon,
    matches: Matches,
    codes: Array,
    raw_starts: Array,
    proven: float,
    likely: float,
) -> Array:
    """The likely spaces of each sentence that has a proven one. None is within a morpheme, a grapheme or an entry."""
    for match in range(len(matches.starts)):
        start, spelling = matches.starts[match], matches.spellings[match]
        if lexicon.kinds[spelling] != ENDING:
            for row in range(start + 1, start + lexicon.offsets[spelling + 1] - lexicon.offsets[spelling]):
                odds[row] = -np.inf
    places, count = np.empty(len(odds), np.int64), 0
    for sentence in range(len(rows.offsets) - 1):
        kept, is_proven, before = count, False, 0
        for row in range(rows.offsets[sentence], rows.offsets[sentence + 1]):
            reading, at = lexicon.readings[chosen[row]], rows.characters[row]
            if not rows.spaced[row] and odds[row] > likely and reading[FIRST_TAG] == BEGINS:
                tag = -1 - reading[STEPS]
                is_code = codes[at] < 128 and codes[at - 1] < 128
                if MAY_OPEN_WORD[tag] and not is_code and raw_starts[at] != raw_starts[at - 1]:
                    places[count] = at
                    count += 1
                    is_proven |= odds[row] > proven and PROOFS[before, tag]
            if not PAUSES[reading[LAST_TAG]]:
                before = reading[LAST_TAG]
        count = count if is_proven else kept
    return places[:count]


def _with_spaces(tokenized: Tokenized, places: Array) -> Tokenized:
    size = len(tokenized.codes)
    moved = places + np.arange(1, len(places) + 1)
    copies = np.ones(size, np.int64)
    copies[places] = 2  # the first copy becomes the space
    source = np.arange(size).repeat(copies)
    codes, raw_starts, raw_ends = tokenized.codes[source], tokenized.raw_starts[source], tokenized.raw_ends[source]
    codes[moved - 1], raw_ends[moved - 1] = SPACE, raw_starts[moved]
    begins = np.zeros(size, np.bool_)
    begins[tokenized.word_starts] = True
    piece_starts, begins = tokenized.piece_starts[source], begins[source]
    for marks in piece_starts, begins:
        marks[moved - 1], marks[moved] = False, True

    offsets = tokenized.char_offsets + places.searchsorted(tokenized.char_offsets)
    texts, text, bounds = list(tokenized.texts), str(codes.data, "utf-32-le"), offsets.tolist()
    for sentence in np.flatnonzero(np.diff(offsets - tokenized.char_offsets)).tolist():
        texts[sentence] = text[bounds[sentence] : bounds[sentence + 1]]
    starts = begins.nonzero()[0]
    ends = np.append(starts[1:], len(codes))
    ends -= codes[ends - 1] == SPACE
    return Tokenized(
        texts, codes, offsets, raw_starts, raw_ends, piece_starts, starts.searchsorted(offsets), starts, ends
    )
