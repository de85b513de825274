"""Scoring a network on dev corpora while it trains, and sweeping the step of dual decomposition on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from yeonri.document import sentences_of
from yeonri.encoders.eager import EagerEncoder
from yeonri.formats.corpora import Example, read_corpus
from yeonri.model import Decoding, Manifest, Model
from yeonri.nn.network import Network
from yeonri.options import Decoder, Options
from yeonri.pipeline import Pipeline
from yeonri.training.data.survey import Corpus, survey
from yeonri.training.evaluation import Report, raw_spans, score
from yeonri.training.export.folder import save_decoder_weights
from yeonri.training.settings import Export

Scores = dict[str, dict[str, float]]
"""Named rows of named figures."""


class DevSet(NamedTuple):
    name: str
    scheme: str | None
    examples: list[Example]


def read_dev(corpus: Corpus, layers: Sequence[str]) -> DevSet:
    scheme = survey(corpus.path, layers=layers).scheme_for(corpus)
    return DevSet(corpus.path.name, scheme, list(read_corpus(corpus.path)))


class Encoded:
    """A dev set that went through the network once, to be decoded in several ways. `folder` has the vocabulary."""

    def __init__(self, dev: DevSet, network: Network, manifest: Manifest, folder: Path) -> None:
        save_decoder_weights(network, folder)
        self._dev, self._model, self._spans = dev, Model(folder, manifest), raw_spans(dev.examples)
        self._pipeline = Pipeline(self._model)
        self._prepared = self._pipeline.prepare(self._spans, Options(dev.scheme, morphemes=False, spacing="keep"))
        self._scores = EagerEncoder(network, manifest).encode(self._prepared.batches)

    def report(self, decoder: Decoder = "dual", decoding: Decoding | None = None) -> Report:
        pipeline = self._pipeline
        if decoding:
            model = replace(self._model, manifest=replace(self._model.manifest, decoding=decoding))
            pipeline = Pipeline(model)
        prepared = replace(self._prepared, options=replace(self._prepared.options, decoder=decoder))
        return score(self._dev.examples, sentences_of(self._spans, pipeline.decode(prepared, self._scores)))

    def figures(self, decoder: Decoder = "dual", decoding: Decoding | None = None) -> dict[str, float]:
        scores = self.report(decoder, decoding).scores
        layers = {"uas": True, "las": True, "entity_f1": bool(self._model.manifest.entity_labels)}
        return {name: scores[name] for name, wanted in layers.items() if wanted and name in scores}


def sweep(encoded: Encoded, decoding: Decoding, settings: Export) -> tuple[Decoding, Scores]:
    """The steps with the best UAS and LAS together, and the figures of all that were tried."""
    rows: Scores = {name: encoded.figures(name) for name in ("graph", "transition")}
    trials: dict[Decoder, list[tuple[float, Decoding]]] = {
        "dual": [(step, replace(decoding, step=step)) for step in settings.steps],
        "dual-paper": [(step, replace(decoding, paper_step=step)) for step in settings.paper_steps],
    }
    best: dict[Decoder, float] = {"dual": decoding.step, "dual-paper": decoding.paper_step}
    for decoder, steps in trials.items():
        figures = {step: encoded.figures(decoder, trial) for step, trial in steps}
        rows |= {f"{decoder}, step {step:g}": row for step, row in figures.items()}
        totals = {step: row["uas"] + row["las"] for step, row in figures.items()}
        best[decoder] = max(totals, key=totals.__getitem__, default=best[decoder])
    return replace(decoding, step=best["dual"], paper_step=best["dual-paper"]), rows
