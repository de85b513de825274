"""What a network should predict, as tables beside its inputs. Targets count from 1, and 0 means unlabelled.

| Table | Rows | Columns |
| --- | --- | --- |
| `gold` | as `words` | head, relation (among all schemes'), UPOS |
| `tags` | as the entity units | BIO tag |
| `moves` | the oracle's | the view (`decoding.layout`) with words as rows of `words`, the action, the legal actions |

The arc-standard network has its own `moves`: see `decoding.arc_standard_layout`.
"""

from collections.abc import Sequence

import numpy as np

from yeonri.decoding.arc_hybrid import ACTION, oracle
from yeonri.decoding.arc_standard import fill_moves
from yeonri.decoding.arc_standard_layout import MOVE_COLUMNS
from yeonri.decoding.layout import SLOTS, VIEW
from yeonri.formats.corpora import Example
from yeonri.model import Manifest
from yeonri.model.compiled import kernel
from yeonri.model.ragged import Array, Ragged
from yeonri.segmentation.words import tokenize
from yeonri.text.featurisers import Featurised, Featuriser
from yeonri.text.featurisers.layout import GOLD, WORD
from yeonri.text.tokenized import Tokenized


def labelled(examples: Sequence[Example], featuriser: Featuriser, manifest: Manifest, scheme: int) -> Ragged:
    """The featuriser's tables, with `gold` and `tags`."""
    rules = manifest.schemes[scheme]
    tokenized = tokenize([example.span for example in examples], split_punctuation=rules.split_punctuation)
    featurised = featuriser.featurise(tokenized, scheme)
    features = featurised.features
    return Ragged(
        {
            **features.tables,
            "gold": _gold(examples, features.offsets["words"], manifest, scheme),
            "tags": _tags(examples, tokenized, featurised, manifest.entity_labels),
        },
        {**features.offsets, "gold": features.offsets["words"], "tags": featurised.unit_offsets},
    )


def _gold(examples: Sequence[Example], offsets: Array, manifest: Manifest, scheme: int) -> Array:
    earlier = sum(len(other.relations) for other in manifest.schemes[:scheme])
    relations = {name: index for index, name in enumerate(manifest.schemes[scheme].relations, earlier + 1)}
    upos = {name: index for index, name in enumerate(manifest.schemes[scheme].upos, 1)}
    gold = np.zeros((offsets[-1], len(GOLD)), np.int32)
    for example, root, stop in zip(examples, offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
        if example.heads and example.relations and relations:
            gold[root + 1 : stop, GOLD.head] = [head + 1 for head in example.heads]
            gold[root + 1 : stop, GOLD.relation] = [relations[name] for name in example.relations]
        if example.upos and upos:
            gold[root + 1 : stop, GOLD.upos] = [upos[name] for name in example.upos]
    return gold


def _tags(examples: Sequence[Example], tokenized: Tokenized, units: Featurised, labels: Sequence[str]) -> Array:
    """A unit belongs to the entity that it starts in."""
    tags = np.zeros((units.unit_offsets[-1], 1), np.int32)
    starts = tokenized.raw_starts[units.unit_starts]
    bounds = units.unit_offsets.tolist()
    for example, root, stop in zip(examples, bounds[:-1], bounds[1:], strict=True):
        if example.entities is not None and labels:
            sentence = tags[root + 1 : stop]
            sentence[:] = 1
            for start, end, label in example.entities:
                first, after = starts[root + 1 : stop].searchsorted((start, end))
                sentence[first:after] = 2 * labels.index(label) + 3
                sentence[first : min(first + 1, after)] -= 1
    return tags


def oracle_moves(batch: Ragged, manifest: Manifest) -> Array:
    """The `moves` table of a batch. Sentences without a tree have no moves."""
    by_scheme = np.array([(scheme.head_final, scheme.projective) for scheme in manifest.schemes])
    offsets = batch.offsets["words"]
    constraints = by_scheme[batch.tables["words"][offsets[:-1], WORD.scheme]]
    gold = np.ascontiguousarray(batch.tables["gold"].T, np.int64) - 1
    arc_standard = manifest.network["kind"] == "arc_standard"
    fill, columns = (fill_moves, MOVE_COLUMNS) if arc_standard else (_fill_moves, VIEW + 2)
    room = 3 * int(offsets[-1])
    while (count := fill(gold, offsets, constraints, moves := np.empty((room, columns), np.int32))) > room:
        room = count
    return moves[:count]


@kernel
def _fill_moves(gold: Array, offsets: Array, constraints: Array, moves: Array) -> int:
    """Returns the number of moves, which may be more than there was room for."""
    count, heads = 0, gold[GOLD.head]
    for sentence in range(len(offsets) - 1):
        root = offsets[sentence]
        if heads[root + 1] < 0:
            continue
        head_final, projective = constraints[sentence]
        rows = oracle(heads[root : offsets[sentence + 1]], head_final, projective)
        for row in range(min(len(rows), len(moves) - count)):
            for column in range(VIEW + 2):
                moves[count + row, column] = rows[row, column] + root * (column < SLOTS) + (column == ACTION)
        count += len(rows)
    return count
