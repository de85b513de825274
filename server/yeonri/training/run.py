"""One training run, from corpora to a model folder."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch

from yeonri.errors import InputError
from yeonri.model import Model
from yeonri.nn.network import Trainable, build_network
from yeonri.training.data.batches import Batches
from yeonri.training.data.prepare import VOCABULARY, prepare
from yeonri.training.data.store import open_store
from yeonri.training.dev import Encoded, Scores, read_dev, sweep
from yeonri.training.export.card import RETENTION, model_card, show
from yeonri.training.export.destination import check_destination
from yeonri.training.export.folder import export, with_outputs
from yeonri.training.fine_tuning import copy_weights
from yeonri.training.initial import count_distributions, initialise
from yeonri.training.loop import Progress, fit
from yeonri.training.request import Request
from yeonri.training.retention import retention
from yeonri.training.settings import Export, Schedule

CALIBRATION_BATCHES, CALIBRATION_WORDS = 12, 2000


def train(request: Request) -> Model:
    """Train and export. The same call after an interruption goes on from the last checkpoint."""
    check_device(request.device)
    check_destination(request.out)
    seed, exporting = request.recipe.training["seed"], Export(**request.recipe.export)
    dev_sets = [read_dev(corpus, request.recipe.layers) for corpus in request.dev]
    work = request.claim_work_folder()
    manifest, plan, paths = prepare(request, work)
    for dev in dev_sets:
        manifest.scheme_index(dev.scheme)
    stores = [open_store(path) for path in paths]
    batches = Batches(stores, [part.repeats for part in plan.parts], manifest)
    samples = [batches.take(rows) for rows in islice(batches.plan(CALIBRATION_WORDS, seed), CALIBRATION_BATCHES)]
    torch.manual_seed(seed)
    try:
        network = build_network(manifest)
        manifest = with_outputs(manifest, network, samples[0].cut(0, 1))
    except (RuntimeError, ValueError) as error:
        raise InputError(f"the [network] settings do not fit together: {error}") from error
    if request.base:
        copy_weights(request.base, network, manifest)
        if manifest.entity_labels != request.base.manifest.entity_labels:
            count_distributions(network, manifest, stores)
    else:
        initialise(network, manifest, work / VOCABULARY, stores)

    def dev_scores() -> Scores:
        return {dev.name: Encoded(dev, network, manifest, work / VOCABULARY).figures() for dev in dev_sets}

    training = request.recipe.training | {"epochs": request.recipe.training["epochs"] / plan.passes}
    scheduled = replace(request, recipe=replace(request.recipe, training=training))
    progress, scores = fit_and_score(network, batches, scheduled, work, dev_scores)
    treebank = next((dev for dev in dev_sets if "uas" in scores[dev.name]), None)
    if treebank and (exporting.steps or exporting.paper_steps):
        decoding, rows = sweep(Encoded(treebank, network, manifest, work / VOCABULARY), manifest.decoding, exporting)
        show(f"Chose the steps {decoding.step:g} and {decoding.paper_step:g} on {treebank.name}", rows)
        manifest = replace(manifest, decoding=decoding)
        scores |= {f"{treebank.name}, {name}": row for name, row in rows.items()}
    kept = retention(request.base, network, manifest, work / VOCABULARY, plan.new_texts) if request.base else {}
    if kept:
        show(RETENTION, kept)
    card = model_card(request, progress, scores, kept)
    model = export(network, manifest, work / VOCABULARY, samples, card, request.out, int8=exporting.int8)
    shutil.rmtree(work)
    return model


def fit_and_score(
    network: Trainable, batches: Batches, request: Request, work: Path, dev_scores: Callable[[], Scores]
) -> tuple[Progress, Scores]:
    """Run the loop, showing the dev scores at each checkpoint. Returns the last ones."""
    scores: Scores = {}

    def report(progress: Progress) -> None:
        scores.update(dev_scores())
        show(f"{progress.sentences:,} sentences, {progress.steps:,} steps, {progress.seconds:.0f} s", scores)

    progress = fit(network, batches, Schedule(**request.recipe.training), work, torch.device(request.device), report)
    return progress, scores or dev_scores()


def check_device(device: str) -> None:
    if not (match := re.fullmatch(r"cpu|cuda(?::(0|[1-9][0-9]*))?", device)):
        raise InputError(f"unknown device {device!r}: choose cpu, cuda, or cuda:N")
    if device != "cpu" and int(match[1] or 0) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"torch sees {count} CUDA devices, so not {device}: use --device cpu, or a CUDA build of torch"
        )
