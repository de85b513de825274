"""The layers of a result, each declared once. Options, commands, the wire and the writers all read this."""

from typing import Literal, NamedTuple

Unit = Literal["sentence", "word", "entity", "morpheme"]


class Column(NamedTuple):
    """One flat sequence in `Columns`, and the field of the same name in a `ParseResponse`."""

    name: str
    unit: Unit
    """What it has one value for."""
    field: str | None = None
    """What users call the value, in objects, JSON and tables. Counts have no name there."""
    labels: str | None = None
    """The attribute of `Columns` that its numbers index."""


class Layer(NamedTuple):
    name: str
    """Its switch: `trees=False`, `--no-trees`, and an item of `layers` over HTTP."""
    summary: str
    columns: tuple[Column, ...]
    encoded: bool
    """Whether it needs the encoder."""


WORD_COLUMNS = (
    Column("word_counts", "sentence"),
    Column("word_starts", "word", "start"),
    Column("word_ends", "word", "end"),
)
"""Every result has these."""

LAYERS = (
    Layer(
        "trees",
        "Dependency trees",
        (
            Column("rounds", "sentence", "rounds"),
            Column("converged", "sentence", "converged"),
            Column("heads", "word", "head"),
            Column("relations", "word", "deprel", "relation_names"),
            Column("upos", "word", "upos", "upos_names"),
            Column("confidences", "word", "confidence"),
            Column("agreed", "word", "agreed"),
        ),
        encoded=True,
    ),
    Layer(
        "entities",
        "Named entities",
        (
            Column("entity_counts", "sentence"),
            Column("entity_starts", "entity", "start"),
            Column("entity_ends", "entity", "end"),
            Column("entity_labels", "entity", "label", "entity_names"),
        ),
        encoded=True,
    ),
    Layer(
        "morphemes",
        "Morphemes with Sejong tags",
        (
            Column("morpheme_counts", "word"),
            Column("morpheme_forms", "morpheme", "form"),
            Column("morpheme_tags", "morpheme", "tag"),
            Column("morpheme_starts", "morpheme", "start"),
            Column("morpheme_ends", "morpheme", "end"),
        ),
        encoded=False,
    ),
)

LAYER_NAMES = tuple(layer.name for layer in LAYERS)
COLUMNS = {column.name: column for column in (*WORD_COLUMNS, *(c for layer in LAYERS for c in layer.columns))}
LABEL_TABLES = tuple(column.labels for column in COLUMNS.values() if column.labels)


def annotations(unit: Unit) -> list[Column]:
    """What the layers say about a unit, apart from where it lies: for a word, `head`, `deprel` and so on."""
    return [c for c in COLUMNS.values() if c.unit == unit and c.field not in (None, "start", "end")]
