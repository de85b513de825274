"""Making a labelled tree obey Universal Dependencies' guidelines, as `udvalidate` checks them at level 3.

A network chooses heads, relations and tags apart, so now and then they do not fit together. Only a scheme with
`valid_ud` is mended. Words are counted from 1, so word d has heads[d], relations[d - 1] and tags[d - 1].
"""

from typing import NamedTuple

import numpy as np

from yeonri.decoding.trees import Heads, Scores
from yeonri.model import Scheme
from yeonri.model.compiled import step
from yeonri.model.ragged import Array

_JOINING = ("fixed", "conj", "cc", "punct")
DEPENDENTS = {
    "aux": _JOINING,
    "cop": _JOINING,
    "case": (*_JOINING, "advmod", "obl"),
    "mark": (*_JOINING, "advmod", "obl"),
    "det": (*_JOINING, "advmod", "obl", "det", "case", "flat", "compound", "discourse"),
    "cc": ("fixed", "conj", "punct"),
    "fixed": ("conj", "punct"),
    "punct": (),
}
"""All that may depend on a function word."""
NOMINALS = ("NOUN", "PROPN", "PRON")
_OPEN = (*NOMINALS, "NUM", "ADJ", "DET", "AUX")
ONLY_TAGS = {
    "advmod": ("ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"),
    "aux": ("AUX",),
    "det": ("DET", "PRON"),
    "nummod": ("NUM", "NOUN", "SYM"),
    "punct": ("PUNCT",),
}
BARRED_TAGS = {
    "case": ("PROPN", "PRON", "NUM", "ADJ", "DET", "AUX"),
    "cc": (*_OPEN, "VERB", "INTJ"),
    "mark": (*_OPEN, "INTJ"),
    "fixed": ("PROPN",),
}
MODIFIERS = dict.fromkeys((*NOMINALS, "NUM"), "obl") | {"VERB": "advcl", "ADJ": "advcl", "ADV": "advmod"}
MODIFIERS |= {"SCONJ": "mark", "CCONJ": "cc", "ADP": "case", "INTJ": "discourse"}
"""The relation of a word whose tag rules out `aux`, `advmod` or `mark`."""
BEFORE_HEAD = {"conj": "dep", "appos": "dep", "fixed": "compound", "flat": "compound"}
"""These follow their heads, so a word before its head gets the other relation."""
ARGUMENTS = ("nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "nmod")
CLAUSAL = ("cop", "nsubj", "csubj")
"""A noun with one of these dependents is a predicate."""


class Guidelines(NamedTuple):
    """The tables above in one scheme's numbers. They are empty for a scheme that is not to be mended."""

    relation: Array
    tag: Array
    """[relation, tag]: what the pair becomes."""
    may_depend: Array
    """[the head's relation, the word's relation]"""
    before_head: Array
    """[relation]"""
    is_noun_phrase: Array
    """[relation, tag]"""
    is_clausal: Array
    """[relation]"""
    punct: int
    obl: int
    nmod: int


def fitted(relation: str, tag: str) -> tuple[str, str]:
    """A relation and tag that go together: ("advmod", "NOUN") becomes ("obl", "NOUN")."""
    if relation == "cop":
        return relation, "AUX"
    if tag == "AUX" and relation != "aux":
        tag = "VERB"
    if tag == "PUNCT" and relation != "root":
        return "punct", tag
    if tag in ONLY_TAGS.get(relation, (tag,)) and tag not in BARRED_TAGS.get(relation, ()):
        return relation, tag
    if (relation, tag) == ("aux", "VERB"):
        return "compound", tag
    return MODIFIERS.get(tag, "dep") if relation in ("aux", "advmod", "mark") else "dep", tag


def guidelines_for(scheme: Scheme) -> Guidelines:
    """A rule that needs a label which the scheme lacks changes nothing."""
    relations, tags = (scheme.relations, scheme.upos) if scheme.valid_ud and scheme.upos else ([], [])
    relation_ids = {name: at for at, name in enumerate(relations)}
    tag_ids = {name: at for at, name in enumerate(tags)}
    new_relations, new_tags = np.empty((2, len(relations), len(tags)), np.int64)
    is_noun_phrase = np.empty(new_tags.shape, np.bool_)
    may_depend = np.empty((len(relations), len(relations)), np.bool_)
    for row, relation in enumerate(relations):
        pairs = [fitted(relation, tag) for tag in tags]
        new_relations[row] = [relation_ids.get(new, row) for new, _ in pairs]
        new_tags[row] = [tag_ids.get(new, old) for old, (_, new) in enumerate(pairs)]
        is_noun_phrase[row] = [relation in ARGUMENTS and tag in NOMINALS for tag in tags]
        may_depend[row] = [dependent in DEPENDENTS.get(relation, relations) for dependent in relations]
    return Guidelines(
        new_relations,
        new_tags,
        may_depend,
        np.array([relation_ids.get(BEFORE_HEAD.get(name, name), at) for at, name in enumerate(relations)], np.int64),
        is_noun_phrase,
        np.array([name in CLAUSAL for name in relations], np.bool_),
        relation_ids.get("punct", -1),
        relation_ids.get("obl", -1) if "nmod" in relation_ids else -1,
        relation_ids.get("nmod", -1),
    )


@step
def follow_guidelines(rules: Guidelines, arc_scores: Scores, heads: Heads, relations: Array, tags: Array) -> None:
    """Mend one sentence in place. It stays a tree with the same root.

    In 먹고 있다 고, with 고 as `case` of the auxiliary 있다, the heads [0, 0, 1, 2] become [0, 0, 1, 1].
    """
    for at in range(len(heads) - 1):
        relation, tag = relations[at], tags[at]
        relations[at], tags[at] = rules.relation[relation, tag], rules.tag[relation, tag]
    for word in range(1, len(heads)):
        _lift(rules, heads, relations, word)
        if heads[word] > word:
            relations[word - 1] = rules.before_head[relations[word - 1]]
            _lift(rules, heads, relations, word)
    for word in range(1, len(heads)):
        head = heads[word]
        if relations[word - 1] == rules.obl and head > 0 and _is_noun_phrase(rules, heads, relations, tags, head):
            relations[word - 1] = rules.nmod
        elif relations[word - 1] == rules.punct and head > 0 and not _is_in_order(heads, word):
            _reattach(rules, arc_scores, heads, relations, word)


@step
def _lift(rules: Guidelines, heads: Heads, relations: Array, word: int) -> None:
    """Move a word from under function words to the word that they serve."""
    head = heads[word]
    while head > 0 and heads[head] > 0 and not rules.may_depend[relations[head - 1], relations[word - 1]]:
        head = heads[head]
    heads[word] = head


@step
def _is_noun_phrase(rules: Guidelines, heads: Heads, relations: Array, tags: Array, head: int) -> bool:
    if not rules.is_noun_phrase[relations[head - 1], tags[head - 1]]:
        return False
    clausal = False
    for word in range(1, len(heads)):
        clausal |= heads[word] == head and rules.is_clausal[relations[word - 1]]
    return not clausal


@step
def _descends(heads: Heads, word: int, ancestor: int) -> bool:
    while word != ancestor and word != 0:
        word = heads[word]
    return word == ancestor


@step
def _is_in_order(heads: Heads, mark: int) -> bool:
    """Whether a punctuation mark's arc is projective, and the mark breaks no other arc that its head does not."""
    left, right = min(mark, heads[mark]), max(mark, heads[mark])
    if right - left == 1:
        return True
    for word in range(1, len(heads)):
        head, inside = heads[word], left < word < right
        if inside and not left <= head <= right and not _descends(heads, word, heads[mark]):
            return False
        spans_mark = min(word, head) < mark < max(word, head)
        if spans_mark and (inside or left < head < right) and not _descends(heads, mark, head):
            return False
    return True


@step
def _reattach(rules: Guidelines, arc_scores: Scores, heads: Heads, relations: Array, mark: int) -> None:
    """Give a mark the likeliest head that leaves it in order. Only the neighbours and their ancestors can."""
    best, peak = heads[mark], -np.inf
    for direction in (-1, 1):
        head = mark + direction
        while 0 < head < len(heads) and relations[head - 1] == rules.punct:
            head += direction
        while 0 < head < len(heads):
            heads[mark] = head
            if arc_scores[mark, head] > peak and _is_in_order(heads, mark):
                best, peak = head, arc_scores[mark, head]
            head = heads[head]
    heads[mark] = best
