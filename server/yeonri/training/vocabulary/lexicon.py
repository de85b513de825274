"""Learning a lexicon of morphemes, tags and syllables, and their CBOW vectors."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tqdm import tqdm

from yeonri.columns import Span
from yeonri.model.ragged import Array
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.morphology.tags import SEJONG_TAGS
from yeonri.segmentation.words import tokenize
from yeonri.text.featurisers.layout import FIRST_KNOWN
from yeonri.text.featurisers.morphemes import LEXICON
from yeonri.training.recipe import Recipe

VECTORS = "vectors.safetensors"
"""The vectors that training starts from. They stay in the model folder, so that another run can take them."""
FILES = LEXICON, VECTORS
KINDS = ("morpheme", "tag", "syllable")
WINDOW = 5
_BATCH = 1000


def learn(texts: Sequence[str], recipe: Recipe, folder: Path) -> None:
    """Write the lexicon into `folder`, with vectors for each kind of item that the network wants them for."""
    sentences: dict[str, list[Sequence[str]]] = {kind: [] for kind in KINDS}
    for first in tqdm(range(0, len(texts), _BATCH), "finding morphemes", unit_scale=_BATCH, delay=1, disable=None):
        tokenized = tokenize([Span(text) for text in texts[first : first + _BATCH]], split_punctuation=False)
        found = plain_kiwi().analyse(tokenized)
        morphemes = [*map(sys.intern, found.tagged_forms())]
        forms, tags = found.forms.tolist(), found.tags.tolist()
        for start, stop in pairwise(found.starts.searchsorted(tokenized.char_offsets).tolist()):
            sentences["morpheme"].append(morphemes[start:stop])
            sentences["tag"].append(tags[start:stop])
            sentences["syllable"].append("".join(forms[start:stop]))

    def common(itemised: Sequence[Sequence[str]]) -> list[str]:
        counts = Counter(chain.from_iterable(itemised)).most_common(recipe.featuriser["morphemes"])
        return [item for item, count in counts if count >= recipe.featuriser["least_count"]]

    lists = {
        "morphemes": common(sentences["morpheme"]),
        "tags": sorted(SEJONG_TAGS),
        "syllables": common([*sentences["syllable"], *texts]),
    }
    (folder / LEXICON).write_text(json.dumps(lists, ensure_ascii=False), encoding="utf-8")
    vectors = {
        kind: _cbow(sentences[kind], lists[f"{kind}s"], width, recipe.featuriser["vector_epochs"])
        for kind in KINDS
        if recipe.network.get(f"{kind}_vectors") == "cbow" and (width := recipe.network[f"{kind}_width"])
    }
    save_file(vectors, folder / VECTORS)


def _cbow(sentences: Sequence[Sequence[str]], items: Sequence[str], width: int, epochs: int) -> Array:
    """The items' vectors, centred and of unit variance. One that never occurs gets zeros."""
    from gensim.models import Word2Vec

    known = set(items)
    model = Word2Vec(vector_size=width, window=WINDOW, min_count=1, sg=0, workers=1, seed=0)  # one worker: repeatable
    kept = [[sys.intern(item) for item in sentence if item in known] for sentence in sentences]
    vectors = np.zeros((len(items), width), np.float32)
    if any(kept):
        model.build_vocab(kept)
        model.train(kept, total_examples=len(kept), epochs=epochs)
        centred = model.wv.vectors - model.wv.vectors.mean(0)
        centred /= centred.std(1, keepdims=True).clip(min=1e-6)
        rows = {item: row for row, item in enumerate(items)}
        vectors[[rows[item] for item in model.wv.index_to_key]] = centred
    return vectors.astype(np.float16)


def sizes(folder: Path) -> dict[str, int]:
    """What the network needs to know of a lexicon."""
    return {name: len(items) + FIRST_KNOWN for name, items in json.loads((folder / LEXICON).read_bytes()).items()}
