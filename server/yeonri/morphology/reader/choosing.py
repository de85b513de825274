"""From the network's scores to one reading for each character, such that the readings fit together.

Most words are settled by each character's best slot. Viterbi's search runs on the rest, and on those that a user's
dictionary matches, whose spellings compete as longer edges.
"""

import numpy as np

from yeonri.model.compiled import integer, kernel, step
from yeonri.model.ragged import Array
from yeonri.morphology.reader.entries import ANALYSED, CLOSES, ENDING, OPENS, STEM, WORD, Lexicon, Matches
from yeonri.morphology.reader.readings import BEGINS, ENDINGS, FIRST_TAG, LAST_TAG, NO_READING, STEMS, STEPS, among
from yeonri.morphology.tags import TAGS

START = len(TAGS)
"""The state before a word. The others are the tag of the last morpheme."""
CLASH = 6.0
"""What a stem without an ending costs, or an ending without a stem. Scores are log odds."""
CLASHES = np.zeros((START + 1, 2))
"""CLASHES[state, whether an ending comes next]"""
CLASHES[:START] = CLASH * np.stack([STEMS, ~(STEMS | among("EP EC SF SP SS SE SO SW"))], 1)
KIN = np.where(among("NNG NNP NNB NP NR XR SL SH SN"), -1, np.where(STEMS, -2, np.arange(START)))
"""A dictionary may swap a tag for another of its kin at no cost."""
BONUS = 3.0
"""What each character of an entry earns, less a half for the entry, so that one long entry beats two short ones."""
NEVER = -1e30


@kernel
def choose(
    scores: Array,
    base: int,
    numbers: Array,
    spaced: Array,
    slots: Array,
    lexicon: Lexicon,
    matches: Matches,
    chosen: Array,
) -> None:
    """Set chosen[base + i] to a row of `lexicon.readings`, from scores[i]."""
    readings, stop = lexicon.readings, base + len(scores)
    for at in range(base, stop):
        best = np.int32(-(1 << 31))
        row_scores, allowed = scores[at - base], slots[numbers[at]]
        for slot in range(len(allowed)):  # as integers with the slot in the lowest byte, which vectorises
            key = np.int32(np.int32(row_scores[slot] * np.float32(1024)) * np.int32(256) + np.int32(slot))
            best = max(best, key if allowed[slot] != NO_READING else np.int32(-(1 << 31)))
        chosen[at] = allowed[best & 255]

    first, match = base, 0
    while match < len(matches.starts) and matches.starts[match] < base:
        match += 1
    while first < stop:
        end, reach, first_match, state, fits = first, first + 1, match, START, True
        while end < reach or (end < stop and not spaced[end]):
            while match < len(matches.starts) and matches.starts[match] == end:
                spelling = matches.spellings[match]
                reach = max(reach, end + lexicon.offsets[spelling + 1] - lexicon.offsets[spelling])
                match += 1
            if readings[chosen[end], FIRST_TAG] == BEGINS:
                fits &= CLASHES[state, integer(ENDINGS[-1 - readings[chosen[end], STEPS]])] == 0
            else:
                fits &= readings[chosen[end], FIRST_TAG] == state
            state = integer(readings[chosen[end], LAST_TAG])
            end += 1
        if match > first_match or not fits or CLASHES[state, 0] > 0:
            some = slice(first_match, match)
            word = Matches(matches.starts[some], matches.spellings[some], matches.edges[some])
            _search(scores[first - base : end - base], first, numbers, spaced, slots, lexicon, word, chosen)
        first = end


@step
def _search(
    scores: Array,
    base: int,
    numbers: Array,
    spaced: Array,
    slots: Array,
    lexicon: Lexicon,
    matches: Matches,
    chosen: Array,
) -> None:
    """Viterbi's search. totals[i, state] is the best score of the first i rows, and trail[i, state] its last edge."""
    readings, size = lexicon.readings, len(scores)
    totals, trail = np.empty((size + 1, START + 1)), np.empty((size + 1, START + 1, 3), np.int64)
    for at in range(size + 1):
        for state in range(START + 1):
            totals[at, state] = NEVER
    totals[0, START], match = 0, 0
    for at in range(size):
        before = _best_state(totals[at], integer(0)), _best_state(totals[at], integer(1))
        allowed, slot = slots[numbers[base + at]], 0
        while slot < len(allowed) or (match < len(matches.starts) and matches.starts[match] == base + at):
            if slot < len(allowed):
                reading, length, score = integer(allowed[slot]), 1, float(scores[at, slot])
                slot += 1
                if reading == NO_READING:
                    continue
            else:
                spelling = matches.spellings[match]
                reading, length = lexicon.offsets[spelling], lexicon.offsets[spelling + 1] - lexicon.offsets[spelling]
                score = _entry_score(
                    scores[at:], base + at, numbers, spaced, slots, lexicon, spelling, matches.edges[match]
                )
                match += 1
            state = integer(readings[reading, FIRST_TAG])
            if state == BEGINS:
                is_ending = integer(ENDINGS[-1 - readings[reading, STEPS]])
                state = before[is_ending]
                score -= CLASHES[state, is_ending]
            elif spaced[base + at]:
                continue
            score += totals[at, state]
            last = readings[reading + length - 1, LAST_TAG]
            if score > totals[at + length, last]:
                totals[at + length, last] = score
                edge = trail[at + length, last]
                edge[0], edge[1], edge[2] = reading, length, state
    at, state = size, _best_state(totals[size], integer(0))
    while at > 0:
        reading, length, state = trail[at, state, 0], trail[at, state, 1], trail[at, state, 2]
        at -= length
        for part in range(length):
            chosen[base + at + part] = reading + part


@step
def _best_state(totals: Array, is_ending: int) -> int:
    best = 0
    for state in range(1, len(totals)):
        if totals[state] - CLASHES[state, is_ending] > totals[best] - CLASHES[best, is_ending]:
            best = state
    return best


@step
def _entry_score(
    scores: Array, base: int, numbers: Array, spaced: Array, slots: Array, lexicon: Lexicon, spelling: int, edges: int
) -> float:
    """What the network gives the readings most like the entry's, with a bonus and the user's score.

    The network has never seen most entries, so its doubt counts only up to a limit, which is lower the less likely
    the match is to be chance. Whether a morpheme begins where the entry does is left to it in full.
    """
    readings, first, kind = lexicon.readings, lexicon.offsets[spelling], lexicon.kinds[spelling]
    length = lexicon.offsets[spelling + 1] - first
    total = doubt = 0.0
    for at in range(length):
        begins, kin = readings[first + at, FIRST_TAG] == BEGINS, KIN[readings[first + at, LAST_TAG]]
        best = alike = NEVER
        allowed = slots[numbers[base + at]]
        for slot in range(len(allowed)):
            if allowed[slot] != NO_READING:
                agrees = (readings[allowed[slot], FIRST_TAG] == BEGINS) == (begins or spaced[base + at])
                if agrees or at > 0 or not begins:
                    best = max(best, scores[at, slot])
                if agrees and KIN[readings[allowed[slot], LAST_TAG]] == kin:
                    alike = max(alike, scores[at, slot])
        total += best
        doubt += min(best - alike, 20.0)
    closes, whole = edges & CLOSES > 0, edges == OPENS + CLOSES
    evident = (kind == ENDING and closes) or (kind == ANALYSED and whole) or (length == 2 and (kind == STEM or whole))
    limit = 1.5 if length > 2 or evident else 4.0 if length == 2 and (edges == OPENS or kind != WORD) else np.inf
    return total + BONUS * length - 0.5 - min(doubt, limit + doubt / 100) + lexicon.scores[spelling]
