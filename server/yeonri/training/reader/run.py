"""`yeonri train reader`: label the text, learn the readings, train, and write the folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from yeonri.errors import InputError
from yeonri.model import CARD
from yeonri.model.ragged import Ragged
from yeonri.morphology.reader.features import PLACES
from yeonri.morphology.reader.network import GRAPH
from yeonri.morphology.reader.readings import NO_READING
from yeonri.nn.network import Tensors
from yeonri.nn.reader import IGNORED, Reader, Settings
from yeonri.training.dev import Scores
from yeonri.training.export.destination import check_destination, replacing
from yeonri.training.loop import Progress
from yeonri.training.reader.examples import RetypedBatches, finished, sentences_of
from yeonri.training.reader.export import export
from yeonri.training.reader.inventory import OPEN_TAGS, Inventory, learn
from yeonri.training.reader.labelling import LONGEST, Analysed, label
from yeonri.training.recipe import Recipe
from yeonri.training.request import Request
from yeonri.training.run import check_device, fit_and_score

HELD_OUT = 2000
"""Sentences to score on, or a twentieth of them if that is fewer."""
FEWEST = 20


def train(recipe: Recipe, texts: Sequence[Path], out: Path, device: str) -> None:
    request = Request(recipe=recipe, corpora=[], out=out, texts=texts, device=device)
    settings = Settings(**recipe.network)
    if settings.slots <= 2 * len(OPEN_TAGS):
        raise InputError(f"network.slots must be above {2 * len(OPEN_TAGS)}")
    check_device(device)
    check_destination(out, GRAPH)
    work = request.claim_work_folder()
    shards = list(tqdm(label(texts, work / "shards"), "labelling", unit=" shards", disable=None))
    inventory, store = prepared(shards, settings)
    order = np.random.default_rng(0).permutation(len(store))
    held_out, rest = np.split(order, [min(HELD_OUT, len(store) // FEWEST)])
    batches = RetypedBatches(store, rest, settings)
    sample = batches[held_out]

    torch.manual_seed(recipe.training["seed"])
    network = new_network(settings, inventory)
    progress, scores = fit_and_score(network, batches, request, work, lambda: _scores(network, sample, device))
    with replacing(out, GRAPH) as folder:
        export(network.cpu(), inventory, sample, folder)
        (folder / CARD).write_text(_card(request, len(store), progress, scores), encoding="utf-8")
    shutil.rmtree(work)


def prepared(shards: Sequence[Path], settings: Settings) -> tuple[Inventory, Ragged]:
    if sum(len(Analysed.open(shard).closed) for shard in shards[:FEWEST]) < FEWEST:
        raise InputError(f"--text needs at least {FEWEST} sentences, each on a line of at most {LONGEST} characters")
    inventory = learn(map(Analysed.open, shards), settings.slots)
    return inventory, Ragged.join([*finished([sentences_of(Analysed.open(shard), inventory) for shard in shards])])


def new_network(settings: Settings, inventory: Inventory) -> Reader:
    return Reader(settings, torch.from_numpy(inventory.parts), torch.from_numpy(inventory.slots != NO_READING), PLACES)


@torch.no_grad()
def _scores(network: Reader, sample: Tensors, device: str) -> Scores:
    batch = {name: tensor.to(device) for name, tensor in sample.items()}
    scores = network(batch["lookups"], batch["neighbours"])
    agrees = (scores + network.barred[batch["lookups"][:, 0]]).argmax(1) == batch["slots"]
    found, missing = (scores[:, -1] > 0) * batch["taught"], batch["missing"] * batch["taught"]
    figures = {
        "readings_as_kiwi": agrees[batch["slots"] != IGNORED].float().mean(),
        "spaces_f1": 2 * (found * missing).sum() / (found + missing).sum().clamp(min=1),
    }
    return {"held-out text": {name: 100 * figure.item() for name, figure in figures.items()}}


def _card(request: Request, sentences: int, progress: Progress, scores: Scores) -> str:
    lines = [
        f"# {request.out.resolve().name}",
        "",
        "A Yeonri reader, which repairs spacing and is the `fast` analyser.",
        "",
    ]
    lines += [
        f"It learnt for {progress.seconds / 60:.1f} minutes from {sentences:,} sentences, model-labelled by Kiwi:",
        "",
    ]
    lines += [f"- `{path.name}`" for path in request.texts]
    lines += ["", "| On held-out text, retyped | % |", "| --- | --- |"]
    lines += [f"| {name} | {figure:.2f} |" for name, figure in scores["held-out text"].items()]
    return "\n".join(lines) + "\n"
