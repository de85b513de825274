"""Where CoNLL-U keeps each thing that is known about a word."""

from yeonri.layers import annotations

WIDTH = 10
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(WIDTH)

PLACES = {"head": HEAD, "deprel": DEPREL, "upos": UPOS}
MISC_NAMES = {c.field: c.field.title() for c in annotations("word") if c.field and c.field not in PLACES}
"""What a layer says about a word goes into MISC if it has no field of its own: `Confidence=0.614|Agreed=No`."""
NO_SPACE = "SpaceAfter=No"
LENGTHS = "MorphemeLengths"
"""Given only where a morpheme holds a `+`, which makes LEMMA ambiguous: 1+1이 has `1+1+이` and `3,1`."""
WHOLE_LEMMA = "OrigLemma"
"""The morphemes of an auxiliary, whose LEMMA must be its stem alone. The name is the Kaist treebank's."""
