"""What a row of each kind holds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yeonri.document import Document, Phrase, Predicate
from yeonri.errors import InputError
from yeonri.formats.arrow import Rows
from yeonri.formats.arrow.phrases import SEPARATOR, columns_of
from yeonri.formats.arrow.runs import joined, lists, numbers, offsets_of, owners, totals
from yeonri.formats.arrow.units import Fields, Units
from yeonri.model.ragged import Array


class Found(NamedTuple):
    """Rows of results, without the columns of the input."""

    parents: Array
    """The document, or sentence, that each row came from."""
    fields: Fields


def rows_of(documents: Sequence[Document], rows: Rows, *, flat: bool = False) -> Found:
    """The columns and their types depend on `rows` and `flat` alone. With `flat`, none of them is nested."""
    units = Units([sentence for document in documents for sentence in document.sentences])
    counts = np.array([len(document.sentences) for document in documents], np.int64)
    if rows == "documents":
        fields = _flat_documents(units, counts) if flat else {"sentences": lists(counts, _sentences(units))}
        return Found(np.arange(len(counts)), fields)
    if rows == "sentences":
        return Found(owners(counts), {"sentence_id": numbers(counts), **(_flat(units) if flat else _sentences(units))})
    finders = {
        "words": _words,
        "morphemes": _morphemes,
        "entities": _entities,
        "predicates": lambda units: _phrases(units, Predicate, rows),
        "noun_phrases": lambda units: _phrases(units, Phrase, rows),
    }
    sentences, fields = _with_refusals(finders[rows](units), units.errors)
    keys = {"sentence_id": numbers(counts).take(sentences)}
    if rows not in ("words", "morphemes"):
        keys["sentence"] = units.places["text"].take(sentences)
    return Found(owners(counts)[sentences], {**keys, **fields, "error": units.errors.take(sentences)})


def _sentences(units: Units) -> Fields:
    """The shape of `Sentence.to_dict`."""
    words = units.fields("word") | {"morphemes": lists(units.counts("morpheme"), units.fields("morpheme"))}
    return {
        **units.places,
        "words": lists(units.counts("word"), words),
        "entities": lists(units.counts("entity"), units.fields("entity")),
        **units.fields("sentence"),
        "error": units.errors,
    }


def _words(units: Units) -> Found:
    counts, sentences, fields = units.counts("word"), units.sentence_of("word"), units.fields("word")
    fields["morphemes"] = _analyses(units)
    heads = fields["head"].fill_null(0).to_numpy()
    head_rows = pa.array(offsets_of(counts)[sentences] + heads - 1, mask=heads == 0)
    of_heads = {f"head_{name}": fields[name].take(head_rows) for name in ("form", "morphemes")}
    return Found(sentences, {"word_id": numbers(counts), **fields, **of_heads})


def _morphemes(units: Units) -> Found:
    if units.lacks("morpheme"):
        raise InputError("rows of morphemes need morphemes: parse with morphemes=True")
    words = owners(units.counts("morpheme"))
    keys = {"word_id": numbers(units.counts("word")).take(words), "word": units.fields("word")["form"].take(words)}
    return Found(units.sentence_of("morpheme"), keys | units.fields("morpheme"))


def _entities(units: Units) -> Found:
    if units.lacks("entity"):
        raise InputError("rows of entities need entities: parse with entities=True, and a model that has them")
    return Found(units.sentence_of("entity"), units.fields("entity"))


def _phrases(units: Units, kind: type, attribute: str) -> Found:
    counts, fields = columns_of(units.sentences, attribute, kind)
    return Found(owners(counts), fields)


def _with_refusals(found: Found, errors: pa.Array) -> Found:
    """A refused sentence has no words, so it gets a row of nulls in its place, to carry its error."""
    if errors.null_count == len(errors):
        return found
    sentences = np.concatenate([found.parents, np.flatnonzero(errors.is_valid())])
    order = sentences.argsort(kind="stable")
    places = pa.array(order, mask=order >= len(found.parents))
    return Found(sentences[order], {name: values.take(places) for name, values in found.fields.items()})


def _flat(units: Units) -> Fields:
    """Sentences for a spreadsheet: each list as one text."""
    counts, words = units.counts("word"), units.fields("word")
    return {
        **units.places,
        "words": joined(counts, words["form"], " "),
        "heads": joined(counts, words["head"].cast(pa.string()), " "),
        "deprels": joined(counts, words["deprel"], " "),
        "morphemes": joined(counts, _analyses(units), " "),
        "entities": joined(units.counts("entity"), _labelled(units), SEPARATOR),
        "error": units.errors,
    }


def _flat_documents(units: Units, counts: Array) -> Fields:
    refused = totals(counts, np.asarray(units.errors.is_valid()))
    return {
        "sentence_count": pa.array(counts, pa.int32()),
        "morphemes": joined(totals(counts, units.counts("word")), _analyses(units), " "),
        "entities": joined(totals(counts, units.counts("entity")), _labelled(units), SEPARATOR),
        "error": pc.if_else(refused > 0, joined(refused, units.errors.drop_null(), SEPARATOR), None),
    }


def _analyses(units: Units) -> pa.Array:
    """Each word's morphemes as the Sejong corpus writes them: 비/NNG+가/JKS."""
    counts, morphemes = units.counts("morpheme"), units.fields("morpheme")
    if units.lacks("morpheme"):
        return pa.nulls(len(counts), pa.string())
    return joined(counts, pc.binary_join_element_wise(morphemes["form"], morphemes["tag"], "/"), "+")


def _labelled(units: Units) -> pa.Array:
    """Each entity with its type: 서울/LC."""
    entities = units.fields("entity")
    return pc.binary_join_element_wise(entities["text"], entities["label"], "/")
