"""Every setting that a recipe may hold, with its type and range. This module needs no training library."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin, get_type_hints


class Range(NamedTuple):
    """No setting is negative."""

    zero: bool = True
    most: float = math.inf


Count = Annotated[int, Range(zero=False)]
CountOrZero = Annotated[int, Range()]
Amount = Annotated[float, Range(zero=False)]
AmountOrZero = Annotated[float, Range()]
Share = Annotated[float, Range(most=1)]
ShareAboveZero = Annotated[float, Range(zero=False, most=1)]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A recipe's `[training]` table. Training ends at `sentences`, `epochs` or `minutes`, whichever comes first."""

    sentences: Amount = math.inf
    epochs: Amount = math.inf
    minutes: Amount = math.inf
    batch_words: Count = 1000
    optimiser: Literal["adamw", "muon"] = "adamw"
    learning_rate: Amount = 1e-3
    embedding_rate: Amount = 1.0
    """Times `learning_rate`."""
    entity_rate: Amount = 1.0
    """The entity head's rates are this many times the others."""
    encoder_learning_rate: Amount = 1.5e-5
    """That of a pretrained encoder."""
    weight_decay: AmountOrZero = 0.0
    warm_up: Share = 0.02
    decay: ShareAboveZero = 0.7
    """The shares of the run over which the rate rises from zero, and falls to it."""
    loss_weights: Mapping[str, AmountOrZero] = field(default_factory=dict)
    cpu_bfloat16: bool = False
    """Mixed precision, as on a GPU. A processor without bfloat16 instructions is far slower with it."""
    checkpoint_seconds: AmountOrZero = 300.0
    loader_workers: CountOrZero = 0
    seed: CountOrZero = 0
    only: str = ""
    """Train just the weights whose names start with this."""
    rehearsal: AmountOrZero = 2.0
    """In fine-tuning, the general sentences that are shown for each of the user's."""


@dataclass(frozen=True, kw_only=True)
class Export:
    """A recipe's `[export]` table."""

    int8: bool = False
    steps: list[float] = field(default_factory=list)
    paper_steps: list[float] = field(default_factory=list)
    """The step sizes to try on the first dev treebank, for the decoders `dual` and `dual-paper`."""


class Retyping:
    """The part of `[featuriser]` that acts only in training, so that fine-tuning may change it."""

    unspaced: Share
    joined: Share


class Featuriser(Retyping):
    """What `[featuriser]` may hold. Each recipe has those that its kind reads."""

    encoder: str
    window: Count
    subwords: Count
    syllables: Count
    morphemes: Count
    sample: Count
    least_count: Count
    least_affix_count: Count
    vector_epochs: Count


class Dropouts:
    """The part of `[network]` that acts only in training."""

    dropout: Share
    input_dropout: Share
    subword_dropout: Share
    morpheme_dropout: Share
    hash_dropout: Share


class Network(Dropouts):
    """What `[network]` may hold."""

    width: Count
    layers: Count
    heads: Count
    feed_forward: Count
    hidden: Count
    farthest: Count
    arc: Count
    relation: Count
    transition: Count
    entity_width: Count
    entity_layers: Count
    subword_width: Count
    syllable_width: Count
    speller_width: Count
    composer_width: Count
    label_width: Count
    pair_width: Count
    morpheme_width: CountOrZero
    tag_width: CountOrZero
    pairs: Count
    triples: Count
    slots: Count
    cues: Count
    morpheme_vectors: Literal["cbow", "random"]
    tag_vectors: Literal["cbow", "random", "one-hot", "none"]
    syllable_vectors: Literal["cbow", "random", "none"]
    distribution: bool
    morpheme_embedding: bool


def types_of(table: type) -> dict[str, Any]:
    return get_type_hints(table, include_extras=True)


TABLES = {"featuriser": Featuriser, "network": Network, "training": Schedule, "export": Export}
FINE_TUNABLE = TABLES | {"featuriser": Retyping, "network": Dropouts}


def checked(value: object, kind: Any) -> Any:
    """A TOML value as a setting of one of the types above, or a `ValueError` that says what it must be."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _number(value, *arguments)
    if origin is Literal and value not in arguments:
        raise ValueError(f"choose from {', '.join(arguments)}")
    if origin is list and not (isinstance(value, list) and all(map(_is_amount, value))):
        raise ValueError("the value must be a list of numbers, as in [0.1, 0.5]")
    if kind is bool and not isinstance(value, bool):
        raise ValueError("the value must be true or false")
    return value


def _number(value: Any, kind: type, limits: Range) -> Any:
    if not _is_amount(value) or (kind is int and value % 1 != 0):
        raise ValueError(f"the value must be a {'whole ' * (kind is int)}number that is not negative")
    if value > limits.most:
        raise ValueError(f"the value must be between 0 and {limits.most}")
    if value == 0 and not limits.zero:
        raise ValueError("the value must be above 0")
    return kind(value)


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value >= 0
