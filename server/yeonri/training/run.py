"""One training run, from corpora to a model folder."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from yeonri.document import sentences_of
from yeonri.encoders.eager import EagerEncoder
from yeonri.errors import InputError
from yeonri.evaluation import raw_spans, score
from yeonri.formats.corpora import Example, read_corpus
from yeonri.model import Model
from yeonri.nn.network import build_network
from yeonri.options import Options
from yeonri.pipeline import Pipeline
from yeonri.text.morphemes import Analyser
from yeonri.training.batches import Batches
from yeonri.training.card import model_card
from yeonri.training.export import check_destination, export, save_weights, with_outputs
from yeonri.training.fine_tuning import copy_weights
from yeonri.training.loop import CHECKPOINT, Progress, Schedule, fit
from yeonri.training.prepare import VOCABULARY, prepare
from yeonri.training.recipe import Recipe
from yeonri.training.store import open_store
from yeonri.training.survey import Source, survey

RUN = "run.json"
CALIBRATION_BATCHES, CALIBRATION_WORDS = 12, 2000


def train(
    recipe: Recipe,
    sources: Sequence[Source],
    out: Path,
    *,
    dev: Sequence[Source] = (),
    base: Model | None = None,
    device: str = "cpu",
) -> Model:
    """Train and export. The same call after an interruption goes on from the last checkpoint."""
    check_destination(out)
    schedule = Schedule(**recipe.training)
    dev_sets = [(s.path.name, survey(s.path).scheme_for(s), list(read_corpus(s.path))) for s in dev]
    work = _claim(out, recipe, sources, base)
    manifest, stores = prepare(recipe, sources, work, base)
    for _, scheme, _ in dev_sets:
        manifest.scheme_index(scheme)
    batches = Batches([open_store(store) for store, _ in stores], [repeats for _, repeats in stores], manifest)
    samples = [batches.take(own) for own in islice(batches.plan(CALIBRATION_WORDS, schedule.seed), CALIBRATION_BATCHES)]
    torch.manual_seed(schedule.seed)
    network = build_network(manifest)
    if base:
        copy_weights(base, network, manifest)
    manifest = with_outputs(manifest, network, samples[0])
    analyser = Analyser()

    def dev_scores() -> dict[str, dict[str, Any]]:
        save_weights(network, work / VOCABULARY)
        pipeline, encoder = Pipeline(Model(work / VOCABULARY, manifest), analyser), EagerEncoder(network, manifest)
        return {name: _score(pipeline, encoder, scheme, examples) for name, scheme, examples in dev_sets}

    scores: dict[str, dict[str, Any]] = {}

    def report(progress: Progress) -> None:
        scores.update(dev_scores())
        tqdm.write(f"{progress.sentences:,} sentences, {progress.steps:,} steps, {progress.seconds:.0f} s")
        for name, own in scores.items():
            tqdm.write(f"  {name}: " + ", ".join(f"{key} {value:.2f}" for key, value in own.items()))

    progress = fit(network, batches, schedule, work, torch.device(device), report)
    card = model_card(out.name, recipe, sources, base, progress, scores or dev_scores())
    model = export(network, manifest, work / VOCABULARY, samples, card, out)
    shutil.rmtree(work)
    return model


def _score(pipeline: Pipeline, encoder: EagerEncoder, scheme: str | None, examples: list[Example]) -> dict[str, Any]:
    spans = raw_spans(examples)
    columns = pipeline.run(spans, Options(scheme, morphemes=False), encoder)
    scores = score(examples, sentences_of(spans, columns)).scores
    return {name: scores[name] for name in ("uas", "las", "entity_f1") if name in scores}


def _claim(out: Path, recipe: Recipe, sources: Sequence[Source], base: Model | None) -> Path:
    """The work folder beside `out`. Another run's checkpoint is neither continued nor thrown away."""
    work = out.resolve().with_name(f"{out.resolve().name}.work")
    for source in sources:
        if not source.path.is_file():
            raise InputError(f"cannot read {source.path}: there is no such file")
    files = [
        (str(s.path.resolve()), s.scheme, s.repeats, s.path.stat().st_size, s.path.stat().st_mtime) for s in sources
    ]
    run = json.dumps([asdict(recipe), files, base and base.manifest.content_hash])
    if (work / RUN).exists() and (work / RUN).read_text() == run:
        return work
    if (work / CHECKPOINT).exists() or (work.exists() and not (work / RUN).exists()):
        raise InputError(f"{work} holds other work: repeat the command that made it, delete it, or change --out")
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    (work / RUN).write_text(run)
    return work
