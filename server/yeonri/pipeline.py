"""Sentences to results in three stages: prepare, encode, decode. The library and the gateway both run this."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from yeonri.columns import Columns, Span
from yeonri.decoding.batch import open_decoder
from yeonri.document import Morpheme
from yeonri.encoders import Encoder
from yeonri.model import Model
from yeonri.model.ragged import Array, Ragged
from yeonri.morphology import Analyser, open_analyser
from yeonri.morphology.dictionary import UserDictionary
from yeonri.morphology.joining import with_whole_names
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.morphology.matching import Matcher
from yeonri.morphology.tokens import Selection, tokens_of
from yeonri.options import AnalyserName, Options
from yeonri.segmentation.entities import Entities, uncut, with_names
from yeonri.segmentation.limits import refusal
from yeonri.segmentation.sentences import Splitter
from yeonri.segmentation.spacing import respaced
from yeonri.segmentation.words import tokenize
from yeonri.text.featurisers import Featurised, open_featuriser
from yeonri.text.tokenized import Morphemes, Tokenized

PERSON = "PS"


@dataclass(frozen=True, slots=True)
class Prepared:
    """A batch between `prepare` and `decode`."""

    options: Options
    scheme: int
    errors: dict[int, str]
    tokenized: Tokenized
    featurised: Featurised | None = None
    order: Any = None
    """An array of the rows that were not refused, shortest first."""
    batches: Sequence[Ragged] = ()
    """What the encoder reads: one batch, in that order, or none if no layer needs the encoder."""


class Pipeline:
    """Everything about a model but its encoder. It never changes, so any thread may call it."""

    def __init__(
        self,
        model: Model,
        *,
        analyser: AnalyserName = "kiwi",
        user_dictionary: str | PathLike[str] | None = None,
        threads: int = 1,
    ) -> None:
        """`threads` is the number of Kiwi's own workers."""
        dictionary = None if user_dictionary is None else UserDictionary(user_dictionary)
        self.model = model
        self.analyser: Analyser = open_analyser(analyser, dictionary, threads=threads)
        self.splitter = Splitter()
        self.dictionary = dictionary
        entries = dictionary.entries if dictionary else []
        self.entity_names = [*dict.fromkeys([*model.manifest.entity_labels, *(e.entity for e in entries if e.entity)])]
        """The model's types, and then those that the user dictionary adds."""
        self._names = Matcher(entry for entry in entries if entry.entity)
        self._phrases = Matcher(entry for entry in entries if " " in entry.form and len(entry.morphemes) == 1)
        # A model that reads morphemes gets them as it did in training, whatever the user chose.
        trained_with = self.analyser if analyser == "kiwi" and dictionary is None else plain_kiwi()
        self._featuriser = open_featuriser(model.folder, model.manifest.featuriser, trained_with.analyse)
        self._decoder = open_decoder(model)

    def prepare(self, spans: Sequence[Span], options: Options) -> Prepared:
        """Turn sentences into the encoder's input. One that cannot be parsed gets an error of its own."""
        index = self.model.manifest.scheme_index(options.scheme)
        split_punctuation = self.model.manifest.schemes[index].split_punctuation
        errors = {row: error for row, span in enumerate(spans) if (error := refusal(span, split_punctuation))}
        if errors:
            spans = [Span("") if row in errors else span for row, span in enumerate(spans)]
        tokenized = tokenize(spans, split_punctuation=split_punctuation)
        if options.spacing == "repair":
            tokenized = respaced(tokenized, spans, split_punctuation=split_punctuation, dictionary=self.dictionary)
        if not options.encoded:
            return Prepared(options, index, errors, tokenized)
        featurised = self._featuriser.featurise(tokenized, index)
        order = featurised.features.counts("words").argsort(kind="stable")[len(errors) :]
        features = featurised.features if len(order) == len(spans) == 1 else featurised.features.take(order)
        return Prepared(options, index, errors, tokenized, featurised, order, [features])

    def decode(self, prepared: Prepared, encoded: Sequence[Ragged]) -> Columns:
        """Turn the encoder's output for `prepared.batches` into results, in the sentences' own order."""
        options, tokenized, manifest = prepared.options, prepared.tokenized, self.model.manifest
        scheme = manifest.schemes[prepared.scheme]
        arrays: dict[str, Any] = {"word_counts": tokenized.word_offsets[1:] - tokenized.word_offsets[:-1]}
        arrays["word_starts"], arrays["word_ends"] = tokenized.raw(tokenized.word_starts, tokenized.word_ends)
        if options.trees and scheme.relations:
            arrays |= self._decoder.trees(
                encoded[0], prepared.order, tokenized.word_offsets, prepared.scheme, options.decoder
            )
        entities = None
        if options.entities and self.entity_names:
            entities = self._entities(prepared, encoded[0])
            arrays |= _entity_columns(entities, tokenized)
        if options.morphemes:
            found = self.analyser.analyse(tokenized)
            if entities and PERSON in self.entity_names:
                people = entities.labels == self.entity_names.index(PERSON)
                found = with_whole_names(found, tokenized, entities.starts[people], entities.ends[people])
            arrays |= _morpheme_columns(found, tokenized)
        names = {"relation_names": scheme.relations, "upos_names": scheme.upos, "entity_names": self.entity_names}
        return Columns(scheme.name, prepared.errors, **names, **arrays)

    def run(self, spans: Sequence[Span], options: Options, encoder: Encoder) -> Columns:
        """All three stages."""
        prepared = self.prepare(spans, options)
        return self.decode(prepared, encoder.encode(prepared.batches))

    def tokens(self, spans: Sequence[Span], selection: Selection) -> list[list[Morpheme]]:
        """Each span's morphemes as tokens. Nothing else runs."""
        tokenized = tokenize(spans, split_punctuation=False)
        return tokens_of(spans, tokenized, self.analyser.analyse(tokenized), self._phrases, selection)

    def missing_spaces(self, spans: Sequence[Span]) -> list[list[int]]:
        """For each sentence, the offsets in its document at which `prepare` puts a space."""
        tokenized = self.prepare(spans, Options(trees=False, entities=False)).tokenized
        added = (tokenized.raw_starts == tokenized.raw_ends).nonzero()[0]
        parts = np.split(tokenized.raw_starts[added], added.searchsorted(tokenized.char_offsets[1:-1]))
        return [(part + span.start).tolist() for part, span in zip(parts, spans, strict=True)]

    def _entities(self, prepared: Prepared, scores: Ragged) -> Entities:
        units, tokenized = prepared.featurised, prepared.tokenized
        found = Entities(*np.zeros((3, 0), np.int64))
        if units and self.model.manifest.entity_labels:
            firsts, lasts, labels = self._decoder.entities(scores, prepared.order, units.unit_offsets)
            found = uncut(Entities(units.unit_starts[firsts], units.unit_ends[lasts], labels), tokenized)
        matches = self._names.find(tokenized)
        return with_names(found, ((a, b, self.entity_names.index(entry.entity or "")) for a, b, entry in matches))


def _entity_columns(found: Entities, tokenized: Tokenized) -> dict[str, Array]:
    bounds = found.starts.searchsorted(tokenized.char_offsets)
    starts, ends = tokenized.raw(found.starts, found.ends)
    counts = bounds[1:] - bounds[:-1]
    return {"entity_counts": counts, "entity_starts": starts, "entity_ends": ends, "entity_labels": found.labels}


def _morpheme_columns(found: Morphemes, tokenized: Tokenized) -> dict[str, Any]:
    starts, ends = tokenized.raw(found.starts, found.ends)
    return {
        "morpheme_counts": found.word_counts(tokenized),
        "morpheme_forms": found.forms,
        "morpheme_tags": found.tags,
        "morpheme_starts": starts,
        "morpheme_ends": ends,
    }
