"""A reading is what one character adds to the morphemes of its word.

It is a row of integers. The first is the tag of the morpheme that the character goes on with, or `BEGINS`. The second
is the tag of the last morpheme in it. Then come steps: a code point or `ITSELF` adds a letter to the form, -1 - tag
begins a morpheme, and `END` fills the row. In 떠났다, 났 goes on with a VV, adds 나, begins an EP and adds 었.

Each character allows only a few readings, so the network scores slots, and a table says which reading a slot stands
for on each character.
"""

import numpy as np

from yeonri.model.compiled import kernel
from yeonri.model.ragged import Array
from yeonri.morphology.tags import TAGS

FIRST_TAG, LAST_TAG, STEPS = 0, 1, 2
BEGINS = NO_READING = -1
LINE_FEED = ord("\n")
END, ITSELF = 0, 1


def among(tags: str) -> Array:
    """For each tag, whether it is one of these."""
    return np.isin(TAGS, tags.split())


def _proofs() -> Array:
    proofs = np.zeros((len(TAGS), len(TAGS)), np.bool_)
    content = among("NNG NNP NP NR VV VA VCN MM MAG MAJ XR XPN")
    proofs[np.ix_(among("JKS JKC JKG JKO JKB JKV JKQ JX JC EF EC ETM MAG MAJ"), content)] = True
    proofs[np.ix_(among("NNG NNP NNB NP XSN ETN"), among("VV VA VCN MAG MAJ"))] = True
    return proofs


PROOFS = _proofs()
"""PROOFS[a, b]: whether spelling puts a space between morphemes of these tags, as in 가격이|싸다 and 가격|싸다."""
MAY_OPEN_WORD = ~among("JKS JKC JKG JKO JKB JKV JKQ JX JC EP EF EC ETN ETM VCP XSN")
"""For each tag, whether a word may start with it."""
PAUSES = among("SF SP SE")
"""A proof looks through these, as in 싸고,|좋다."""
STEMS, ENDINGS = among("VV VA VX VCP VCN XSV XSA"), among("EP EF EC ETN ETM")


@kernel
def readings_of(codes: Array, forms: Array, tags: Array, starts: Array, ends: Array, width: int) -> Array:
    """The reading of each character. That of a space, or one longer than `width`, is all zeros.

    `forms` has a line feed after each. A form's letters go one to a character, and those left over go to the last, or
    to the first if the form ends as the text does.
    """
    readings, filled = np.zeros((len(codes), width), np.int32), np.full(len(codes), STEPS)
    reached = stop = -1
    for morpheme in range(len(tags)):
        letter = stop = stop + 1
        while forms[stop] != LINE_FEED:
            stop += 1
        start, end, tag = starts[morpheme], ends[morpheme], np.int32(tags[morpheme])
        if morpheme + 1 < len(tags):
            end = min(end, starts[morpheme + 1] + 1)
        spare = max(stop - letter - (end - start), 0)
        takes_spare = start if forms[stop - 1] == codes[end - 1] else end - 1
        for at in range(start, end):
            count = min(1 + spare * (at == takes_spare), stop - letter)
            if at > reached:
                readings[at, FIRST_TAG], reached = BEGINS if at == start else tag, at
            if filled[at] + count + 1 > width:
                readings[at], filled[at] = 0, width
            else:
                readings[at, LAST_TAG] = tag
                if at == start:
                    readings[at, filled[at]] = -1 - tag
                    filled[at] += 1
                for code in forms[letter : letter + count]:
                    readings[at, filled[at]] = ITSELF if code == codes[at] else code
                    filled[at] += 1
            letter += count
    return readings
