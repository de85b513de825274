"""Sentences to results in three stages: prepare, encode, decode. The library and the gateway both run this."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Self

from yeonri.columns import Columns, Span
from yeonri.decoding.batch import open_decoder
from yeonri.encoders import Encoder
from yeonri.model import Model
from yeonri.options import Options
from yeonri.ragged import Array, Ragged
from yeonri.text.featurisers import Featurised, open_featuriser
from yeonri.text.limits import refusal
from yeonri.text.morphemes import Analyser
from yeonri.text.sentences import Splitter
from yeonri.text.words import Tokenized, tokenize


@dataclass(frozen=True, slots=True)
class Prepared:
    """A batch between `prepare` and `decode`."""

    options: Options
    scheme: int
    errors: dict[int, str]
    tokenized: Tokenized
    featurised: Featurised
    order: Array
    """The rows that were not refused, shortest first."""
    features: Ragged
    """What the encoder reads, in that order. It may hold no sentence."""


class Pipeline:
    """Everything about a model but its encoder. Safe to call from several threads."""

    def __init__(self, model: Model, analyser: Analyser) -> None:
        self.model = model
        self.analyser = analyser
        self.splitter = Splitter(analyser)
        self._featuriser = open_featuriser(model.folder, model.manifest.featuriser, analyser)
        self._decoder = open_decoder(model)

    @classmethod
    def open(
        cls, folder: str | PathLike[str] | None = None, *, user_dictionary: str | PathLike[str] | None = None
    ) -> Self:
        return cls(Model.open(folder), Analyser(user_dictionary))

    def prepare(self, spans: Sequence[Span], options: Options) -> Prepared:
        """Turn sentences into the encoder's input. One that cannot be parsed gets an error of its own."""
        index = self.model.manifest.scheme_index(options.scheme)
        split_punctuation = self.model.manifest.schemes[index].split_punctuation
        errors = {row: error for row, span in enumerate(spans) if (error := refusal(span, split_punctuation))}
        if errors:
            spans = [Span("") if row in errors else span for row, span in enumerate(spans)]
        tokenized = tokenize(spans, split_punctuation=split_punctuation)
        featurised = self._featuriser.featurise(tokenized, index)
        order = featurised.features.counts("words").argsort(kind="stable")[len(errors) :]
        features = featurised.features if len(order) == len(spans) == 1 else featurised.features.take(order)
        return Prepared(options, index, errors, tokenized, featurised, order, features)

    def decode(self, prepared: Prepared, scores: Ragged) -> Columns:
        """Turn the encoder's output for `prepared.features` into results, in the sentences' own order."""
        options, tokenized, manifest = prepared.options, prepared.tokenized, self.model.manifest
        scheme = manifest.schemes[prepared.scheme]
        arrays = {
            "word_counts": tokenized.word_offsets[1:] - tokenized.word_offsets[:-1],
            "word_starts": tokenized.raw_starts[tokenized.word_starts],
            "word_ends": tokenized.raw_ends[tokenized.word_ends - 1],
        }
        if options.trees and scheme.relations:
            arrays |= self._decoder.trees(
                scores, prepared.order, tokenized.word_offsets, prepared.scheme, options.decoder
            )
        if options.entities and manifest.entity_labels:
            units = prepared.featurised
            counts, firsts, lasts, labels = self._decoder.entities(scores, prepared.order, units.unit_offsets)
            arrays |= {
                "entity_counts": counts,
                "entity_starts": tokenized.raw_starts[units.unit_starts[firsts]],
                "entity_ends": tokenized.raw_ends[units.unit_ends[lasts] - 1],
                "entity_labels": labels,
            }
        lists: dict[str, Any] = {name: array.tolist() for name, array in arrays.items()}
        if options.morphemes:
            lists |= self.analyser.columns(tokenized)
        return Columns(scheme.name, scheme.relations, scheme.upos, manifest.entity_labels, prepared.errors, **lists)

    def run(self, spans: Sequence[Span], options: Options, encoder: Encoder) -> Columns:
        """All three stages."""
        prepared = self.prepare(spans, options)
        return self.decode(prepared, encoder.encode([prepared.features])[0])
