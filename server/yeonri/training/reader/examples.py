"""Analysed sentences as the reader's targets, and batches of them retyped as people type."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from yeonri.model.ragged import Array, Ragged
from yeonri.morphology.reader.features import cues_of, look_around, rows_of
from yeonri.morphology.reader.readings import (
    BEGINS,
    FIRST_TAG,
    LAST_TAG,
    MAY_OPEN_WORD,
    NO_READING,
    PAUSES,
    PROOFS,
    STEPS,
    among,
)
from yeonri.morphology.tags import TAG_NUMBERS, TAGS
from yeonri.nn.reader import IGNORED, Settings
from yeonri.training.data.batches import Batches
from yeonri.training.reader.inventory import Inventory, readings_in
from yeonri.training.reader.labelling import Analysed

NUMBER, SLOT, MARKS = range(3)
"""The columns of the one table, `words`, which has a row for each character but the spaces."""
SPACED, PROOF, DOUBTFUL, PARTICLE, STOP, ADDED, NOUN, TELLING, CASUAL = (1 << bit for bit in range(9))
"""A character follows a space; must follow one, by its tags; may have lost one; is a particle that talk leaves out; is
a sentence's last mark; is one that labelling added; is in a noun; is in a word that is mostly read otherwise; or is
in a sentence that does not end as prose does."""
BUCKETS = 1 << 24


class Sentences(NamedTuple):
    """A shard's rows, as far as they are known without the other shards."""

    table: Array
    offsets: Array
    junctions: Array
    """For each row, a hash of the characters and tags around its start."""
    words: Array
    analyses: Array
    """For each row, a hash of its word, and one of its word with its readings."""


def sentences_of(analysed: Analysed, inventory: Inventory) -> Sentences:
    bounds = analysed.char_offsets
    numbers, spaced, offsets, characters = rows_of(analysed.codes, bounds[:-1], bounds[1:], inventory.alphabet)
    readings, codes = readings_in(analysed)[characters], analysed.codes[characters]
    slots = inventory.slots_of(numbers, readings)
    begins, last_tags = readings[:, FIRST_TAG] == BEGINS, readings[:, LAST_TAG]
    first_tags = np.where(begins, -1 - readings[:, STEPS], readings[:, FIRST_TAG])
    before = np.roll(last_tags[np.maximum.accumulate(np.where(PAUSES[last_tags], 0, np.arange(len(codes))))], 1)
    nouns, lasts = among("NNG NNP NP XSN")[last_tags], offsets[1:] - 1
    marks = SPACED * spaced + PROOF * (begins & PROOFS[before, first_tags]) + NOUN * nouns
    marks += DOUBTFUL * (begins & MAY_OPEN_WORD[first_tags] & ~spaced)
    droppable = among("JKS JKO JKC")[last_tags] | (among("JX")[last_tags] & np.isin(codes, [*map(ord, "은는")]))
    marks += PARTICLE * (droppable & begins & np.roll(nouns, 1) & np.roll(spaced, -1) & ~spaced)
    closes = (last_tags[lasts] == TAG_NUMBERS["SF"]) & begins[lasts] & (np.diff(offsets) > 1)
    marks[lasts] += STOP * closes + ADDED * (analysed.closed & (np.diff(offsets) > 1))
    marks += CASUAL * (analysed.closed | ~closes | (codes[lasts - 1] != ord("다"))).repeat(np.diff(offsets))

    letters = numbers.astype(np.int64)
    junctions = _mixed(((np.roll(letters, 1) * 8191 + letters) * 64 + before) * 64 + first_tags) % BUCKETS
    hangul = (codes >= ord("가")) & (codes <= ord("힣"))
    opens = spaced | ~hangul | ~np.roll(hangul, 1)
    starts, word_of = np.flatnonzero(opens), opens.cumsum() - 1
    placed = letters * 256 + np.arange(len(letters)) - starts[word_of]
    # Only a difference in the forms, or between classes such as noun and verb, makes another reading.
    classes = np.array([ord(tag[0]) + 256 * (tag == "VA") for tag in TAGS])[first_tags]
    spelt = readings[:, STEPS:].clip(min=0).sum(1) * 2 + (begins & (classes != ord("N")))
    words, analyses = (
        (np.add.reduceat(_mixed(keys), starts) % BUCKETS)[word_of].astype(np.int32)
        for keys in (placed, (placed * 512 + classes) * 1_000_003 + spelt)
    )
    table = np.stack([numbers, np.where(slots == NO_READING, IGNORED, slots), marks], 1).astype(np.int16)
    return Sentences(table, offsets, junctions.astype(np.int32), words, analyses)


def _mixed(keys: Array) -> Array:
    keys = keys * np.int64(0x2545F4914F6CDD1D)
    return ((keys ^ (keys >> 31)) * np.int64(0x14057B7EF767814F)) >> 16


def finished(shards: Sequence[Sentences]) -> Iterator[Ragged]:
    """The shards, with the marks that take the whole text to settle.

    힘입어 looks like two words by its tags, but careful prose nearly always joins it, so it proves nothing. 좀더 is
    joined there often enough to be tolerated, though only there. A sentence with any other proof that lacks its space
    was typed carelessly, and its other gaps teach nothing about spaces.
    """
    joined, apart, words, analyses = np.zeros((4, BUCKETS), np.int32)
    for shard in shards:
        marks = shard.table[:, MARKS]
        proofs, starts = ((marks & PROOF) > 0) & _in_careful_prose(shard), (marks & SPACED) > 0
        np.add.at(joined, shard.junctions[proofs & ~starts], np.int32(1))
        np.add.at(apart, shard.junctions[proofs & starts], np.int32(1))
        np.add.at(words, shard.words[starts], np.int32(1))
        np.add.at(analyses, shard.analyses[starts], np.int32(1))
    for shard in shards:
        marks, often, otherwise = shard.table[:, MARKS], joined[shard.junctions], apart[shard.junctions]
        tolerated = (often > 2) & (12 * often > otherwise) & _in_careful_prose(shard)
        marks[(often > 2) & (often > 2 * otherwise)] &= ~PROOF
        marks[_per_sentence(shard, ((marks & (PROOF | SPACED)) == PROOF) & ~tolerated) == 0] &= ~DOUBTFUL
        times = analyses[shard.analyses]
        marks[(times >= 4) & (times < 0.35 * words[shard.words])] |= TELLING
        yield Ragged({"words": shard.table}, {"words": shard.offsets})


def _per_sentence(shard: Sentences, marked: Array) -> Array:
    """For each row, how many rows of its sentence are marked."""
    return np.add.reduceat(marked, shard.offsets[:-1], dtype=np.int32).repeat(np.diff(shard.offsets))


def _in_careful_prose(shard: Sentences) -> Array:
    """Whether each row's sentence is long, ends as prose does, and lacks at most one space that its tags call for."""
    marks = shard.table[:, MARKS]
    words, slips = (_per_sentence(shard, marked) for marked in (marks & SPACED, (marks & (PROOF | SPACED)) == PROOF))
    return ((marks & CASUAL) == 0) & (words >= 9) & (slips <= 1)


class RetypedBatches(Batches):
    """Batches in which some sentences lose spaces, particles or full stops, run on, or shrink to a query."""

    def __init__(self, store: Ragged, sentences: Array, settings: Settings) -> None:
        """An epoch has each of `sentences` once, or twice if it has a word that is mostly read otherwise."""
        super().__init__([store], [1])
        self._settings = settings
        marks = store.tables["words"][:, MARKS]
        telling = np.bitwise_or.reduceat(marks, store.offsets["words"][:-1]) & TELLING
        self._epoch = sentences.repeat(1 + (telling[sentences] > 0))

    def plan(self, words: int, seed: int) -> Iterator[Array]:
        """Nothing is padded, so a batch mixes all lengths. Its `words` are characters."""
        for epoch in count():
            order = np.random.default_rng([seed, epoch]).permutation(self._epoch)
            ends = self._lengths[order].cumsum()
            cuts = np.unique(ends.searchsorted(np.arange(words, ends[-1] - words // 2, words)))
            yield from np.split(order, cuts[cuts > 0])

    def __getitem__(self, sentences: Array) -> dict[str, Tensor]:
        batch = self._stores[0].take(sentences)
        table, spaced, offsets = retyped(batch, np.random.default_rng(sentences))
        if (size := len(table) // 128 * 128) > 0:  # each new shape costs time
            table, spaced, offsets = table[:size], spaced[:size], np.append(offsets[offsets < size], size)
        numbers, marks, settings = np.ascontiguousarray(table[:, NUMBER], np.int32), table[:, MARKS], self._settings
        lookups, neighbours = look_around(numbers, spaced, offsets, settings.pairs, settings.triples)
        arrays = {
            "valid": np.ones((len(sentences), 1), np.bool_),
            "lookups": lookups.astype(np.int64),
            "neighbours": neighbours.astype(np.int64),
            "cues": cues_of(numbers, spaced, settings.cues).astype(np.int64),
            "slots": table[:, SLOT].astype(np.int64),
            "weights": np.where(marks & TELLING, 1.5, 1).astype(np.float32),
            "taught": (~spaced & ((marks & DOUBTFUL) == 0)).astype(np.float32),
            "missing": ((marks & SPACED) > 0).astype(np.float32),
        }
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def retyped(batch: Ragged, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """The rows that are left, whether each still follows a space, and the offsets of the texts that they make."""
    table, offsets, lengths = batch.tables["words"], batch.offsets["words"], batch.counts("words")
    marks, sentence = table[:, MARKS], np.arange(len(batch)).repeat(lengths)

    def has(mark: int) -> Array:
        return (marks & mark) > 0

    casual = has(CASUAL)[offsets[:-1]]
    terse = random.random(len(batch)) < np.where(casual, 0.3, 0.06)
    unstopped = random.random(len(batch)) < np.where(casual, 0.5, 0.15)
    kept = ~(has(ADDED) | (has(STOP) & unstopped[sentence]))
    dropped = has(PARTICLE) & terse[sentence] & (random.random(len(table)) < 0.7)
    kept &= ~dropped
    # Talk runs on to more talk, mostly with no mark between.
    order = np.argsort(casual[sentence], kind="stable")
    opens = np.zeros(len(table), np.bool_)
    opens[offsets[:-1]] = random.random(len(batch)) > np.where(casual, 0.35, 0.04)
    loss = random.choice([0, 0.15, 0.35, 0.6, 1], len(batch), p=[0.68, 0.06, 0.1, 0.06, 0.1])
    loss = np.maximum(loss[sentence], 0.6 * np.roll(dropped, 1))
    spaced = opens | (has(SPACED) & (random.random(len(table)) >= loss))
    rows = order[kept[order]]

    # Queries: the nouns with which a word starts, alone or with those of the words before it.
    word_starts = np.flatnonzero(has(SPACED))
    word = has(SPACED).cumsum() - 1
    others = np.cumsum(~has(NOUN))
    leading = has(NOUN) & (others == (others - ~has(NOUN))[word_starts][word])
    whole = np.add.reduceat(leading, word_starts) == np.diff(word_starts, append=len(table))
    chosen = (random.random(len(word_starts)) < 0.05) & (np.add.reduceat(leading, word_starts) > 1)
    extends = np.roll(chosen, -1) & whole & (random.random(len(word_starts)) < 0.6)
    queries = np.flatnonzero(leading & (chosen | extends)[word])
    query_opens = (has(SPACED) & ~np.roll(extends, 1)[word])[queries]

    opens = np.concatenate([query_opens, opens[rows]])
    opens[[0, len(queries)]] = True
    spaced = np.concatenate([has(SPACED)[queries], spaced[rows]]) | opens
    return table[np.concatenate([queries, rows])], spaced, np.append(np.flatnonzero(opens), len(opens))
