"""One training run, from corpora to a model folder."""

import shutil
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import torch
from tqdm import tqdm

from yeonri.document import sentences_of
from yeonri.encoders.cuda import TorchEncoder
from yeonri.evaluation import raw_spans, score
from yeonri.formats.corpora import read_corpus
from yeonri.model import Model
from yeonri.nn.network import build_network
from yeonri.options import Options
from yeonri.pipeline import Pipeline
from yeonri.text.morphemes import Analyser
from yeonri.training.batches import Batches
from yeonri.training.export import check_destination, export, save_weights, with_outputs
from yeonri.training.loop import Progress, Schedule, fit
from yeonri.training.prepare import VOCABULARY, prepare
from yeonri.training.recipe import Recipe
from yeonri.training.store import open_store
from yeonri.training.survey import Source


def train(
    recipe: Recipe, sources: Sequence[Source], dev: Sequence[Source], out: Path, device: str, vocabulary: Path | None
) -> Model:
    """Train and export. Running it again after an interruption goes on from the last checkpoint."""
    check_destination(out)
    schedule = Schedule(**recipe.training)
    dev_sets = [(source, list(read_corpus(source.path))) for source in dev]
    work = out.with_name(f"{out.name}.work")
    manifest, stores = prepare(recipe, sources, work, vocabulary)
    batches = Batches([open_store(store) for store, _ in stores], [repeats for _, repeats in stores], manifest)
    samples = [batches.take(sentences) for sentences in islice(batches.plan(2000, schedule.seed), 12)]
    torch.manual_seed(schedule.seed)
    network = build_network(manifest)
    manifest = with_outputs(manifest, network, samples[0])
    analyser = Analyser()

    def report(progress: Progress) -> None:
        save_weights(network, work / VOCABULARY)
        pipeline = Pipeline(Model(work / VOCABULARY, manifest), analyser)
        tqdm.write(f"{progress.sentences:,} sentences, {progress.steps:,} steps, {progress.seconds:.0f} s")
        for source, examples in dev_sets:
            spans = raw_spans(examples)
            columns = pipeline.run(spans, Options(source.scheme, morphemes=False), TorchEncoder(network, manifest))
            scores = score(examples, sentences_of(spans, columns)).scores
            shown = (f"{name} {scores[name]:.2f}" for name in ("uas", "las", "agreed", "entity_f1") if name in scores)
            tqdm.write(f"  {source.path.name}: {', '.join(shown)}")

    fit(network, batches, schedule, work, torch.device(device), report)
    model = export(network, manifest, work / VOCABULARY, samples, f"# {out.name}\n", out)
    shutil.rmtree(work)
    return model
