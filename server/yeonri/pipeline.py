"""Sentences to results in three stages: prepare, encode, decode. The library and the gateway both run this."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from yeonri.columns import Columns, Span
from yeonri.decoding.batch import open_decoder
from yeonri.encoders import Encoder
from yeonri.model import Model
from yeonri.model.ragged import Array, Ragged
from yeonri.morphology import Analyser, open_analyser
from yeonri.morphology.dictionary import UserDictionary
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.options import AnalyserName, Options
from yeonri.segmentation.limits import refusal
from yeonri.segmentation.sentences import Splitter
from yeonri.segmentation.words import tokenize
from yeonri.text.featurisers import Featurised, open_featuriser
from yeonri.text.tokenized import Tokenized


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
        self.entity_names = model.manifest.entity_labels
        """The model's types, and then those that the user dictionary adds."""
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
        if options.entities and self.entity_names:
            arrays |= self._entities(prepared, encoded[0])
        if options.morphemes:
            arrays |= self._morphemes(tokenized)
        names = {"relation_names": scheme.relations, "upos_names": scheme.upos, "entity_names": self.entity_names}
        return Columns(scheme.name, prepared.errors, **names, **arrays)

    def run(self, spans: Sequence[Span], options: Options, encoder: Encoder) -> Columns:
        """All three stages."""
        prepared = self.prepare(spans, options)
        return self.decode(prepared, encoder.encode(prepared.batches))

    def _entities(self, prepared: Prepared, scores: Ragged) -> dict[str, Array]:
        units = prepared.featurised
        assert units is not None
        counts, firsts, lasts, labels = self._decoder.entities(scores, prepared.order, units.unit_offsets)
        starts, ends = prepared.tokenized.raw(units.unit_starts[firsts], units.unit_ends[lasts])
        return {"entity_counts": counts, "entity_starts": starts, "entity_ends": ends, "entity_labels": labels}

    def _morphemes(self, tokenized: Tokenized) -> dict[str, Any]:
        found = self.analyser.analyse(tokenized)
        starts, ends = tokenized.raw(found.starts, found.ends)
        return {
            "morpheme_counts": found.word_counts(tokenized),
            "morpheme_forms": found.forms,
            "morpheme_tags": found.tags,
            "morpheme_starts": starts,
            "morpheme_ends": ends,
        }
