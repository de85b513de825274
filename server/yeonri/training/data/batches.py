"""The seeded, endless sequence of training batches."""

from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from yeonri.encoders.padding import grid_of, padded, round_up
from yeonri.model import Manifest
from yeonri.model.ragged import Array, Ragged, offsets_of
from yeonri.training.data.targets import oracle_moves

LENGTH_CLASSES = (24, 48, 96)
"""A batch is drawn at random from one class of lengths: close enough to pad little, wide enough to be typical."""


class Batches(Dataset[dict[str, Tensor]]):
    """Sentences are numbered through all stores. An epoch has each one as often as its store repeats."""

    def __init__(self, stores: Sequence[Ragged], repeats: Sequence[int], manifest: Manifest | None = None) -> None:
        self._stores, self._manifest = stores, manifest
        self._bounds = offsets_of([len(store) for store in stores])
        self._lengths = np.concatenate([store.counts("words") for store in stores])
        self._epoch = np.arange(self._bounds[-1]).repeat(np.repeat(repeats, np.diff(self._bounds)))

    @property
    def sentences_an_epoch(self) -> int:
        return len(self._epoch)

    def plan(self, words: int, seed: int) -> Iterator[Array]:
        """The sentences of each batch of about `words` words."""
        for epoch in count():
            random = np.random.default_rng([seed, epoch])
            order = random.permutation(self._epoch)
            classes = np.searchsorted(LENGTH_CLASSES, self._lengths[order])
            batches: list[Array] = []
            for alike in (order[classes == kind] for kind in np.unique(classes)):
                batches += np.array_split(alike, min(-(-self._lengths[alike].sum() // words), len(alike)))
            yield from (batches[at] for at in random.permutation(len(batches)))

    def take(self, sentences: Array) -> Ragged:
        sentences = np.sort(sentences)
        parts = np.split(sentences, sentences.searchsorted(self._bounds[1:-1]))
        owners = zip(self._stores, parts, self._bounds[:-1], strict=True)
        return Ragged.join([store.take(part - first) for store, part, first in owners if len(part)])

    def __getitem__(self, sentences: Array) -> dict[str, Tensor]:
        """Inputs and targets. Sizes are rounded up, since a GPU pays for each new shape."""
        batch = self.take(sentences)
        width = -(-int(batch.counts("words").max()) // 8) * 8
        grid = grid_of(batch.offsets["words"], width, round_up(len(batch), 16))
        tables = {**batch.tables, "places": grid.pop("places")}
        if self._manifest and any(scheme.relations for scheme in self._manifest.schemes):
            tables["moves"] = oracle_moves(batch, self._manifest)
        arrays = grid | {name: padded(table, round_up(len(table), 16)) for name, table in tables.items()}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def load(self, *, words: int, seed: int, skip: int, workers: int) -> Iterator[dict[str, Tensor]]:
        """The batches after the first `skip`, built ahead by `workers` processes."""
        plan = islice(self.plan(words, seed), skip, None)
        generator = torch.Generator()  # or the loader would draw on the global one, and change a resumed run
        return iter(
            DataLoader(self, None, sampler=plan, num_workers=workers, pin_memory=workers > 0, generator=generator)
        )
