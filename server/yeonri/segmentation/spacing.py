"""Putting in the spaces that a writer left out, as in 가격이싸고 품질이좋아요.

A linear model over hashed syllables picks the sentences that may lack one, and the reader reads only those. People
join nouns as they please, so one likely space is not enough: a sentence is changed only if its gaps together show that
its writer leaves spaces out. Then all the likely ones go in.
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
from yeonri.morphology.reader.features import CUES, FIRST_SYLLABLE, LAST_SYLLABLE, Rows, cues_of, rows_of
from yeonri.morphology.reader.network import CUE_STEP, shared_reader
from yeonri.morphology.reader.readings import BEGINS, FIRST_TAG, LAST_TAG, MAY_OPEN_WORD, PAUSES, PROOFS, STEPS
from yeonri.options import MAX_WORDS
from yeonri.text.tokenized import SPACE, Tokenized

SUSPECT, SUSPECT_A_WORD, MOST_WORDS = -3.0, 0.25, 14
"""The reader is asked where the linear model's log odds pass the first, plus the second for each word up to the third.

A long sentence costs more to read, and takes more evidence to change.
"""
TELLING, UNPROVEN = -1.0, 1.5
"""A gap is evidence by as much as the reader's log odds exceed the first, times the second if its tags prove nothing.

Careful writers slip at proofs too (좀더, 할 수있다), whereas the reader is sure of another gap only for good reason.
"""
ENOUGH, ENOUGH_A_WORD = 3.3, 0.45
"""How much evidence changes a sentence. Each word that was typed apart speaks against carelessness."""
POSSIBLE, LIKELY, SURE = -1.5, -0.7, 1.0
"""The log odds from which such a sentence gets a space: at a proof, at another gap, and against the tags."""
AFTER_PAUSE = 5.0
"""Added to a proof across punctuation, as in 싸고,좋다, which is two words however many people type it so."""
_code = re.compile(
    r"(?:(?:[A-Za-z]://|www\.)[!-.0-~]*+/|[A-Za-z]:\\)[^ ]+"  # an address with a path
    r"|(?<![^ ])(?:[#@]|[~.]*+/(?=[^ ]*[/.]))[^ ]+"  # a hashtag, a mention or a path
    r"|(?<![^ ])[^ ]*(?:[가-힣0-9A-Za-z]_[가-힣0-9A-Za-z]+|[가-힣]\.[a-z]{2,4}(?![a-z]))"  # the name of a file
    r"|「[^ 」]++」|(?<![가-힣])[가-힣]{2,24}에관한[가-힣]{0,4}(?:법|규[정칙]|조례)"  # a statute, as they were named
    r"|\d[가-힣]{1,2}\d{3}"  # a number plate or a court's case
)
"""What may hold Korean that is run together on purpose."""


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
    suspected = _suspected(cues_of(rows.numbers, rows.spaced, len(tables.cues)), tables.cues, rows, codes)
    suspects = [sentence for sentence in suspected.tolist() if spans[sentence].words is None]
    if not suspects:
        return np.zeros(0, np.int64)

    rows, lexicon = rows_of(codes, starts[suspects], ends[suspects], tables.alphabet), shared_lexicon(dictionary)
    matches = matches_in(lexicon, codes, rows)
    chosen, odds = np.empty(len(rows.numbers), np.int32), np.empty(len(rows.numbers), np.float32)
    for base, scores in reader.scores(rows):
        choose(scores, base, rows.numbers, rows.spaced, tables.slots, lexicon, matches, chosen)
        odds[base : base + len(scores)] = scores[:, -1]
    for sentence in suspects:
        for match in _code.finditer(tokenized.texts[sentence]):
            first, stop = rows.characters.searchsorted(starts[sentence] + np.array(match.span()))
            odds[first + 1 : stop] = -np.inf
    _close_entries(odds, lexicon, matches)
    proofs = _weigh_gaps(odds, lexicon.readings[chosen], rows, codes, tokenized.raw_starts)
    return _places(odds, proofs, rows)


@kernel
def _suspected(cues: Array, weights: Array, rows: Rows, codes: Array) -> Array:
    """The sentences in which the cues before some syllable add up to enough."""
    suspects, count = np.empty(len(rows.offsets) - 1, np.int64), 0
    for sentence in range(len(suspects)):
        highest, words = -(1 << 30), 0
        for row in range(rows.offsets[sentence], rows.offsets[sentence + 1]):
            words += rows.spaced[row]
            if not rows.spaced[row] and FIRST_SYLLABLE <= codes[rows.characters[row]] <= LAST_SYLLABLE:
                total = 0
                for cue in range(CUES):
                    total += weights[cues[row, cue]]
                highest = max(highest, total)
        suspects[count] = sentence
        count += highest * CUE_STEP > SUSPECT + SUSPECT_A_WORD * min(words, MOST_WORDS)
    return suspects[:count]


def _close_entries(odds: Array, lexicon: Lexicon, matches: Matches) -> None:
    """No space goes into a form of the user's dictionary."""
    for start, spelling in zip(matches.starts.tolist(), matches.spellings.tolist(), strict=True):
        if lexicon.kinds[spelling] != ENDING:
            odds[start + 1 : start + lexicon.offsets[spelling + 1] - lexicon.offsets[spelling]] = -np.inf


@kernel
def _weigh_gaps(odds: Array, readings: Array, rows: Rows, codes: Array, raw_starts: Array) -> Array:
    """Whether the tags prove a space before each row. Its odds become minus infinity where none can go.

    That is within a grapheme or a run of ASCII; and within a morpheme or before a particle, unless they are `SURE`.
    """
    proofs = np.zeros(len(odds), np.bool_)
    for sentence in range(len(rows.offsets) - 1):
        before, paused = -1, False
        for row in range(rows.offsets[sentence], rows.offsets[sentence + 1]):
            tag, at = -1 - readings[row, STEPS], rows.characters[row]
            after_korean = paused and before >= 0 and codes[at - 2] >= FIRST_SYLLABLE
            is_code = max(codes[at - 1], codes[at]) < 128 and not after_korean
            if rows.spaced[row] or raw_starts[at] == raw_starts[at - 1] or is_code:
                odds[row] = -np.inf
            elif readings[row, FIRST_TAG] != BEGINS or not MAY_OPEN_WORD[tag]:
                odds[row] = odds[row] if odds[row] > SURE and codes[at] >= FIRST_SYLLABLE else -np.inf
            elif before >= 0 and PROOFS[before, tag]:
                proofs[row] = True
                odds[row] += AFTER_PAUSE if paused and odds[row] + AFTER_PAUSE > SURE else 0
            paused = PAUSES[readings[row, LAST_TAG]]
            before = before if paused else readings[row, LAST_TAG]
    return proofs


@kernel
def _places(odds: Array, proofs: Array, rows: Rows) -> Array:
    """The characters to put a space before, in the sentences that have enough evidence."""
    places, count = np.empty(len(odds), np.int64), 0
    for sentence in range(len(rows.offsets) - 1):
        first, stop = rows.offsets[sentence], rows.offsets[sentence + 1]
        evidence, words, lost = 0.0, 0, 0
        for row in range(first, stop):
            evidence += max(odds[row] - TELLING, 0) * (1 if proofs[row] else UNPROVEN)
            words += rows.spaced[row]
            lost += proofs[row] and odds[row] > POSSIBLE
        if evidence > ENOUGH + ENOUGH_A_WORD * words:
            # The more spaces are lost, the more the reader has seen of it, and the less its odds need raising.
            likely = LIKELY * (words - 1) / max(words - 1 + lost, 1)
            for row in range(first, stop):
                places[count] = rows.characters[row]
                count += odds[row] > (POSSIBLE if proofs[row] else likely)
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
