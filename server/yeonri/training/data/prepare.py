"""From corpora to a work folder with a vocabulary, a manifest and featurised sentences. Finished steps are kept."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from itertools import chain, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from yeonri.columns import Span
from yeonri.errors import InputError
from yeonri.formats.corpora import read_corpus
from yeonri.model import CARD, GRAPH, HEADS, MANIFEST, NETWORK, NORMALISER_VERSION, Manifest, Scheme
from yeonri.model.checking import typed
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.segmentation.words import tokenize
from yeonri.text.featurisers import open_featuriser
from yeonri.training.data.mentions import with_other_mentions
from yeonri.training.data.parts import Part, Plan, plan_parts
from yeonri.training.data.rehearsal import completed, general_sentences
from yeonri.training.data.store import INDEX, write_store
from yeonri.training.data.survey import Corpus, Survey, schemes_of, survey
from yeonri.training.data.targets import labelled
from yeonri.training.data.texts import counted
from yeonri.training.data.unspacing import with_joined, with_unspaced
from yeonri.training.fine_tuning import merged_schemes
from yeonri.training.request import Request
from yeonri.training.vocabulary.learning import write_vocabulary

T = TypeVar("T")
VOCABULARY, PLAN = "vocabulary", "plan.json"
CHUNK = 2000
PARALLEL_BYTES = 20_000_000
"""Smaller corpora are done before more processes would have started."""


def prepare(request: Request, work: Path) -> tuple[Manifest, Plan, list[Path]]:
    """Returns the manifest, the plan of an epoch, and a store of sentences for each of its parts."""
    corpora, recipe = request.corpora, request.recipe
    if not (work / PLAN).exists():
        sample_size = 0 if request.base or request.vocabulary else recipe.featuriser["sample"]
        surveys = _map(survey, [(corpus.path, sample_size, recipe.layers) for corpus in corpora], corpora)
        manifest = _manifest(request, surveys, work / VOCABULARY)
        (work / MANIFEST).write_text(manifest.to_json(), encoding="utf-8")
        (work / f"{PLAN}.part").write_text(json.dumps(asdict(plan_parts(request, surveys, manifest))))
        (work / f"{PLAN}.part").replace(work / PLAN)
    manifest = Manifest.from_json((work / MANIFEST).read_text(encoding="utf-8"))
    plan = typed(json.loads((work / PLAN).read_bytes()), Plan)
    stores = [work / "stores" / str(number) for number in range(len(plan.parts))]
    waiting = [(part, store) for part, store in zip(plan.parts, stores, strict=True) if not (store / INDEX).exists()]
    _map(partial(_featurise, request, manifest, work / VOCABULARY, plan), waiting, corpora)
    return manifest, plan, stores


def _manifest(request: Request, surveys: Sequence[Survey], vocabulary: Path) -> Manifest:
    """Decide the model's labels and shape, and write its vocabulary."""
    recipe, base = request.recipe, request.base
    schemes = schemes_of(zip(request.corpora, surveys, strict=True))
    entity_labels = sorted({label for found in surveys for label in found.mentions})
    if request.only_my_types and not entity_labels:
        raise InputError("--only-my-types would leave no entity type: your corpora mark none")
    shutil.rmtree(vocabulary, ignore_errors=True)
    if base:
        kept = [] if request.only_my_types else base.manifest.entity_labels
        shutil.copytree(
            base.folder,
            vocabulary,
            copy_function=shutil.copyfile,
            ignore=shutil.ignore_patterns(MANIFEST, NETWORK, GRAPH, HEADS, CARD),
        )
        return replace(
            base.manifest,
            network=base.manifest.network | {key: value for key, value in recipe.network.items() if "dropout" in key},
            schemes=merged_schemes(base.manifest, schemes),
            entity_labels=sorted({*entity_labels, *kept}),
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


def _featurise(request: Request, manifest: Manifest, vocabulary: Path, plan: Plan, part: Part, store: Path) -> None:
    featuriser = open_featuriser(vocabulary, manifest.featuriser, plain_kiwi().analyse)
    if part.corpus is None:
        general = general_sentences(part.scheme, plan.general_sentences, plan.new_texts)
        examples = counted(general, "preparing general text")
    else:
        path = request.corpora[part.corpus].path
        examples = counted(read_corpus(path), f"preparing {path.name}")
        if part.variants:
            copies = chain.from_iterable(read_corpus(path) for _ in range(part.variants))
            examples = with_other_mentions(copies, plan.new_mentions, part.scheme)
    if request.base and (part.old_trees or part.old_types):
        scheme = manifest.schemes[part.scheme].name
        examples = completed(
            request.base, examples, scheme, trees=part.old_trees, types=part.old_types, marked_only=part.marks_entities
        )
    settings = request.recipe.featuriser
    examples = with_unspaced(with_joined(examples, settings.get("joined", 0)), settings.get("unspaced", 0))
    chunks = iter(lambda: list(islice(examples, CHUNK)), [])
    write_store(store, (labelled(chunk, featuriser, manifest, part.scheme) for chunk in chunks))


def _map(function: Callable[..., T], tasks: Sequence[tuple[Any, ...]], corpora: Sequence[Corpus]) -> list[T]:
    if len(tasks) < 2 or sum(corpus.path.stat().st_size for corpus in corpora) < PARALLEL_BYTES:
        return [function(*task) for task in tasks]
    with ProcessPoolExecutor(min(len(tasks), os.cpu_count() or 1), get_context("spawn")) as pool:
        return list(pool.map(function, *zip(*tasks, strict=True)))
