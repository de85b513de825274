"""List the verbs that usually take an object, from our own parses of plain text (a paragraph a line).

python scripts/transitive_verbs.py wikipedia.txt > server/yeonri/document/grammar/transitive.txt
"""

import fileinput
import re
import textwrap
from collections import Counter
from collections.abc import Iterable

import yeonri

HEADER = "# Verbs that usually take an object. Model-labelled: scripts/transitive_verbs.py counted them."
FEWEST_USES = 3
LOWEST_SHARE = 0.4
"""Well under one, because Korean leaves out an object that is understood."""


def transitive_verbs(sentences: Iterable[yeonri.Sentence]) -> list[str]:
    uses: Counter[str] = Counter()
    with_object: Counter[str] = Counter()
    for sentence in sentences:
        for predicate in sentence.predicates:
            # A relative clause is left out, since its object may have come from this very list.
            if not (predicate.modifies or predicate.complement) and re.fullmatch("[가-힣]+다", predicate.lemma):
                uses[predicate.lemma] += 1
                with_object[predicate.lemma] += bool(predicate.object and predicate.object.particle in ("을", "를"))
    return sorted(
        verb for verb, count in uses.items() if count >= FEWEST_USES and with_object[verb] >= LOWEST_SHARE * count
    )


if __name__ == "__main__":
    with fileinput.input(encoding="utf-8-sig") as lines:
        documents = yeonri.load(entities=False).parse_many(lines)
        verbs = transitive_verbs(sentence for document in documents for sentence in document)
    print(HEADER, textwrap.fill(" ".join(verbs), 70), sep="\n")
