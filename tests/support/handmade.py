"""Sentences written out by hand, so that tests of results do not depend on a model's weights."""

from hypothesis import strategies as st

from yeonri import Sentence
from yeonri.columns import Columns
from yeonri.layers import COLUMNS, LABEL_TABLES


def sentence(rows, *, scheme="sejong", entities=(), start=0, text=None, disputed=()):
    """Each row is `form head relation morphemes`, such as `밥을 2 NP_OBJ 밥/NNG+을/JKO`. Later fields may be left out.

    A form that begins with `~` has no space before it. `entities` are (text, label).
    """
    rows = [row.split() for row in rows.replace(";", "\n").splitlines() if row.strip()]
    if text is None:
        text = "".join(row[0][1:] if row[0][0] == "~" else " " + row[0] for row in rows).lstrip()
    spans = _find(text, [row[0].removeprefix("~") for row in rows])
    morphemes = [_morphemes(text, *span, row[3]) for row, span in zip(rows, spans, strict=True) if len(row) > 3]
    flat = [morpheme for own in morphemes for morpheme in own]
    found = _find(text, [name for name, _ in entities])
    trees = [row for row in rows if len(row) > 1]
    columns = Columns(
        scheme,
        relation_names=[row[2] for row in trees],
        entity_names=[label for _, label in entities],
        word_counts=[len(rows)],
        word_starts=[a for a, _ in spans],
        word_ends=[b for _, b in spans],
        heads=[int(row[1]) for row in trees],
        relations=list(range(len(trees))),
        confidences=[0.9] * len(trees),
        agreed=[place + 1 not in disputed for place in range(len(trees))],
        entity_counts=[len(found)],
        entity_starts=[a for a, _ in found],
        entity_ends=[b for _, b in found],
        entity_labels=list(range(len(found))),
        morpheme_counts=[len(own) for own in morphemes],
        morpheme_forms=[m[0] for m in flat],
        morpheme_tags=[m[1] for m in flat],
        morpheme_starts=[m[2] for m in flat],
        morpheme_ends=[m[3] for m in flat],
    )
    return Sentence(text, start, columns, 0)


def refused(text, error="too long"):
    return Sentence(text, 0, Columns("sejong", errors={0: error}, word_counts=[0]), 0)


def of_heads(heads):
    return sentence(";".join(f"말{place} {head} NP" for place, head in enumerate(heads, 1)))


def of_one_word(text):
    """Every field that a user can influence holds `text`."""
    values = {name: [0] for name in COLUMNS} | {
        name: [text] for name in (*LABEL_TABLES, "morpheme_forms", "morpheme_tags")
    }
    values |= {name: [1] for name in COLUMNS if name.endswith("_counts")}
    values |= {name: [len(text)] for name in COLUMNS if name.endswith("_ends")}
    columns = Columns("ud", **values | {"rounds": [1], "converged": [True], "confidences": [1.0], "agreed": [False]})
    return Sentence(text, 0, columns, 0)


@st.composite
def trees(draw, most=12):
    """The heads of any tree with one root, crossing arcs and all."""
    order = draw(st.permutations(range(1, draw(st.integers(1, most)) + 1)))
    heads = {word: draw(st.sampled_from(order[:place] or [0])) for place, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


def _find(text, pieces):
    spans, at = [], 0
    for piece in pieces:
        at = text.index(piece, at) + len(piece)
        spans.append((at - len(piece), at))
    return spans


def _morphemes(text, start, end, analysis):
    """As Kiwi places them: an ending that has merged into the syllable before it shares that syllable."""
    morphemes, at = [], start
    for part in analysis.split("+"):
        form, tag = part.rsplit("/", 1)
        merged = not text.startswith(form, at, end) and tag[0] in "EJ" and at > start
        first = min(at - merged, end - 1)
        at = min(first + len(form), end)
        morphemes.append((form, tag, first, at))
    return morphemes


def summary(predicate):
    roles = {name: getattr(predicate, name) for name in ("subject", "object", "complement", "topic")}
    parts = [f"{name}={phrase}" for name, phrase in roles.items() if phrase]
    parts += [phrase.text + "|" + phrase.particle for phrase in predicate.adverbials]
    return f"{'not ' * predicate.negated}{predicate.lemma}({', '.join(parts)})"
