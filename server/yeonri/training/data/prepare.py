"""From corpora to a work folder with a vocabulary, a manifest and featurised sentences. Finished steps are kept."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from yeonri.columns import Span
from yeonri.formats.corpora import read_corpus
from yeonri.model import CARD, GRAPH, HEADS, MANIFEST, NETWORK, NORMALISER_VERSION, Manifest, Model, Scheme
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.segmentation.words import tokenize
from yeonri.text.featurisers import open_featuriser
from yeonri.training import fine_tuning
from yeonri.training.data.store import INDEX, write_store
from yeonri.training.data.survey import Corpus, Survey, schemes_of, survey
from yeonri.training.data.targets import labelled
from yeonri.training.data.texts import counted
from yeonri.training.data.unspacing import with_joined, with_unspaced
from yeonri.training.request import Request
from yeonri.training.vocabulary.learning import write_vocabulary

T = TypeVar("T")
VOCABULARY, PARTS = "vocabulary", "parts.json"
CHUNK = 2000
PARALLEL_BYTES = 20_000_000
"""Smaller corpora are done before more processes would have started."""


@dataclass(frozen=True)
class Part:
    """One corpus under one scheme."""

    corpus: int
    scheme: int
    rehearse_trees: bool = False
    rehearse_entities: bool = False
    """With either, the labels are the base model's rather than the corpus's."""


def prepare(request: Request, work: Path) -> tuple[Manifest, list[tuple[Path, int]]]:
    """Returns the manifest, and each store of sentences with its repeats."""
    corpora, base = request.corpora, request.base
    if not (work / PARTS).exists():
        sample_size = 0 if base or request.vocabulary else request.recipe.featuriser["sample"]
        surveys = _map(survey, [(corpus.path, sample_size, request.recipe.layers) for corpus in corpora], corpora)
        manifest = _manifest(request, surveys, work / VOCABULARY)
        (work / MANIFEST).write_text(manifest.to_json(), encoding="utf-8")
        (work / f"{PARTS}.part").write_text(json.dumps([*map(asdict, _parts(corpora, surveys, manifest, base))]))
        (work / f"{PARTS}.part").replace(work / PARTS)
    manifest = Manifest.from_json((work / MANIFEST).read_text(encoding="utf-8"))
    parts = [Part(**fields) for fields in json.loads((work / PARTS).read_bytes())]
    tasks = [(corpora[part.corpus], part, work / "stores" / str(number)) for number, part in enumerate(parts)]
    waiting = [task for task in tasks if not (task[2] / INDEX).exists()]
    unspaced = request.recipe.featuriser.get("unspaced", 0.0), request.recipe.featuriser.get("joined", 0.0)
    _map(
        partial(_featurise, manifest, work / VOCABULARY, base, unspaced), waiting, [corpus for corpus, _, _ in waiting]
    )
    return manifest, [(store, corpus.repeats) for corpus, _, store in tasks]


def _manifest(request: Request, surveys: Sequence[Survey], vocabulary: Path) -> Manifest:
    """Decide the model's labels and shape, and write its vocabulary."""
    recipe, base = request.recipe, request.base
    schemes = schemes_of(zip(request.corpora, surveys, strict=True))
    entity_labels = sorted({label for found in surveys for label in found.entity_labels})
    shutil.rmtree(vocabulary, ignore_errors=True)
    if base:
        shutil.copytree(
            base.folder,
            vocabulary,
            copy_function=shutil.copyfile,
            ignore=shutil.ignore_patterns(MANIFEST, NETWORK, GRAPH, HEADS, CARD),
        )
        return replace(
            base.manifest,
            network=base.manifest.network | {key: value for key, value in recipe.network.items() if "dropout" in key},
            schemes=fine_tuning.merged_schemes(base.manifest, schemes),
            entity_labels=fine_tuning.merged_labels(base.manifest.entity_labels, entity_labels),
        )
    sizes = write_vocabulary(request, surveys, vocabulary)
    featuriser = open_featuriser(vocabulary, settings := recipe.featuriser | sizes.featuriser, plain_kiwi().analyse)
    tables = featuriser.featurise(tokenize([Span("말")], split_punctuation=False), 0).features.tables
    return Manifest(
        recipe=recipe.name,
        normaliser=NORMALISER_VERSION,
        featuriser=settings,
        network=recipe.network | sizes.network,
        schemes=schemes or [Scheme("sejong")],
        entity_labels=entity_labels,
        inputs={name: table.shape[1] for name, table in tables.items()},
    )


def _parts(corpora: Sequence[Corpus], surveys: Sequence[Survey], manifest: Manifest, base: Model | None) -> list[Part]:
    """A corpus of entities alone goes under every scheme, since word states differ between schemes."""
    names = [found.scheme_for(corpus) for corpus, found in zip(corpora, surveys, strict=True)]
    taught = {name for name, found in zip(names, surveys, strict=True) if found.root_relations}
    entities = bool(manifest.entity_labels) and not any(found.entity_labels for found in surveys)
    parts = []
    for index, scheme in enumerate(manifest.schemes):
        parts += [Part(corpus, index) for corpus, name in enumerate(names) if name in (None, scheme.name)]
        trees = bool(scheme.relations) and scheme.name not in taught
        if base and (trees or entities):
            parts += [Part(corpus, index, trees, entities) for corpus in range(len(corpora))]
    return parts


def _featurise(
    manifest: Manifest, vocabulary: Path, base: Model | None, unspaced: float, corpus: Corpus, part: Part, store: Path
) -> None:
    featuriser = open_featuriser(vocabulary, manifest.featuriser, plain_kiwi().analyse)
    examples = counted(read_corpus(corpus.path), f"preparing {corpus.path.name}")
    if base and (part.rehearse_trees or part.rehearse_entities):
        scheme = manifest.schemes[part.scheme].name
        examples = fine_tuning.rehearsal(
            base, examples, scheme, trees=part.rehearse_trees, entities=part.rehearse_entities
        )
    examples = with_unspaced(with_joined(examples, unspaced[1]), unspaced[0])
    chunks = iter(lambda: list(islice(examples, CHUNK)), [])
    write_store(store, (labelled(chunk, featuriser, manifest, part.scheme) for chunk in chunks))


def _map(function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], corpora: Sequence[Corpus]) -> list[T]:
    if len(tasks) < 2 or sum(corpus.path.stat().st_size for corpus in corpora) < PARALLEL_BYTES:
        return [function(*task) for task in tasks]
    with ProcessPoolExecutor(min(len(tasks), os.cpu_count() or 1), get_context("spawn")) as pool:
        return list(pool.map(function, *zip(*tasks, strict=True)))
