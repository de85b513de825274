"""From corpora to a work folder that holds a vocabulary, a manifest and featurised sentences. Each step is kept."""

import os
import random
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from yeonri.formats.corpora import read_corpus
from yeonri.model import MANIFEST, Manifest
from yeonri.text import normalise
from yeonri.text.featurisers import open_featuriser
from yeonri.text.morphemes import Analyser
from yeonri.text.words import tokenize
from yeonri.columns import Span
from yeonri.training import jamo_vocabulary
from yeonri.training.recipe import Recipe
from yeonri.training.store import INDEX, write_store
from yeonri.training.survey import Source, schemes_of, survey
from yeonri.training.targets import labelled

T = TypeVar("T")
VOCABULARY = "vocabulary"
CHUNK = 2000
PARALLEL_BYTES = 20_000_000
"""Smaller corpora are done before more processes would have started."""


def prepare(
    recipe: Recipe, sources: Sequence[Source], work: Path, vocabulary: Path | None = None
) -> tuple[Manifest, list[tuple[Path, int]]]:
    """Returns the manifest, and each store with its repeats. A corpus of entities alone goes under every scheme."""
    paths = [source.path for source in sources]
    if not (work / MANIFEST).exists():
        sample_size = 0 if vocabulary else recipe.featuriser["sample"]
        surveys = _map(partial(survey, sample_size=sample_size), [(path,) for path in paths], paths)
        shutil.rmtree(work / VOCABULARY, ignore_errors=True)
        (work / VOCABULARY).mkdir(parents=True)
        if vocabulary:
            sizes = jamo_vocabulary.copy(vocabulary, work / VOCABULARY)
        else:
            total = sum(found.sentences for found in surveys)
            texts = [
                text
                for found in surveys
                for text in random.Random(0).sample(
                    found.sample, min(len(found.sample), -(-sample_size * found.sentences // total))
                )
            ]
            sizes = jamo_vocabulary.learn(list(dict.fromkeys(texts)), recipe.featuriser, work / VOCABULARY)
        featuriser = open_featuriser(work / VOCABULARY, recipe.featuriser, Analyser())
        tables = featuriser.featurise(tokenize([Span("말")], split_punctuation=False), 0).features.tables
        manifest = Manifest(
            recipe=recipe.name,
            normaliser=normalise.VERSION,
            featuriser=recipe.featuriser,
            network=recipe.network | sizes,
            schemes=schemes_of(zip(sources, surveys, strict=True)),
            entity_labels=sorted({label for found in surveys for label in found.entity_labels}),
            inputs={name: table.shape[1] for name, table in tables.items()},
        )
        named = [
            source.scheme or (found.usual_scheme if found.root_relations else "")
            for source, found in zip(sources, surveys, strict=True)
        ]
        (work / "schemes.txt").write_text("\n".join(named), encoding="utf-8")
        (work / MANIFEST).write_text(manifest.to_json(), encoding="utf-8")
    manifest = Manifest.from_json((work / MANIFEST).read_text(encoding="utf-8"))
    named = (work / "schemes.txt").read_text(encoding="utf-8").split("\n")
    jobs = [
        (source, index, work / "stores" / f"{number}-{index}")
        for number, (source, name) in enumerate(zip(sources, named, strict=True))
        for index, scheme in enumerate(manifest.schemes)
        if name in ("", scheme.name)
    ]
    waiting = [job for job in jobs if not (job[2] / INDEX).exists()]
    _map(partial(_featurise, manifest, work / VOCABULARY), waiting, [source.path for source, _, _ in waiting])
    return manifest, [(store, source.repeats) for source, _, store in jobs]


def _featurise(manifest: Manifest, vocabulary: Path, source: Source, scheme: int, store: Path) -> None:
    featuriser = open_featuriser(vocabulary, manifest.featuriser, Analyser())
    examples = read_corpus(source.path)
    chunks = iter(lambda: list(islice(examples, CHUNK)), [])
    write_store(store, (labelled(chunk, featuriser, manifest, scheme) for chunk in chunks))


def _map(function: Callable[..., T], jobs: Sequence[tuple[Any, ...]], paths: Sequence[Path]) -> list[T]:
    if len(jobs) < 2 or sum(path.stat().st_size for path in paths if path.is_file()) < PARALLEL_BYTES:
        return [function(*job) for job in jobs]
    with ProcessPoolExecutor(min(len(jobs), os.cpu_count() or 1), get_context("spawn")) as pool:
        return list(pool.map(function, *zip(*jobs, strict=True)))
