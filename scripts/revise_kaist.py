"""Convert trees from the conventions of UD Korean-Kaist 2.10 to those of 2.11 and later.

    python scripts/revise_kaist.py OLD.conllu NEW.conllu

The rules were worked out from the two releases' dev files. They read forms, UPOS and the tree, and never lemmas, so
they also convert a parser's output. Punctuation is attached by Udapi, as in the treebank itself.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

from udapi.block.ud.fixpunct import FixPunct
from udapi.core.node import Node
from udapi.core.root import Root

from yeonri.decoding.ud import DEPENDENTS, MODIFIERS, NOMINALS, ONLY_TAGS
from yeonri.formats.conllu import DEPREL, FORM, HEAD, UPOS, Block, read_blocks
from yeonri.formats.validity import AUXILIARIES, COPULA

LEAVES = ("aux", "cop", "case", "mark", "cc")
PUNCTUATION = FixPunct(check_paired_punct_upos=True)


def revise_symbol(word: Node) -> None:
    """In `20 %`, the symbol was punctuation under the number. It now takes the number's place."""
    number = word.parent
    if number.upos == "NUM" and number.ord == word.ord - 1:
        word.parent, word.deprel = number.parent, number.deprel
        number.parent, number.deprel = word, "nummod"
    else:
        word.deprel = "dep"


def revise_auxiliary(word: Node) -> None:
    """먹고 싶다 keeps its `aux`. In 먹어 버렸다 the second verb is a `compound`, and 수 in 먹을 수 있다 is `obl`."""
    if AUXILIARIES.get(word.form[0], COPULA) != COPULA:
        word.upos = "AUX"
    elif word.upos == "AUX":
        word.upos = "VERB"
        word.deprel = {"VERB": "compound", "AUX": "compound", "NOUN": "acl"}.get(word.parent.upos, "advcl")
    else:
        word.deprel = MODIFIERS.get(word.upos, "dep")


def revise_word(word: Node) -> None:
    if word.deprel == "aux":
        revise_auxiliary(word)
    elif word.deprel == "cop":
        word.upos = "AUX"
    elif word.upos == "AUX":
        word.upos = "VERB"
    elif word.deprel == "punct" and word.upos == "SYM":
        revise_symbol(word)
    elif word.deprel == "punct" and word.upos != "PUNCT":
        word.upos, word.deprel = (word.upos, "dep") if word.form.isalnum() else ("PUNCT", "punct")
    elif word.upos == "PUNCT" and word.deprel != "root":
        word.deprel = "punct"
    elif (word.deprel == "advmod" and word.upos not in ONLY_TAGS["advmod"]) or (
        word.deprel == "mark" and word.upos in (*NOMINALS, "NUM")
    ):
        word.deprel = MODIFIERS.get(word.upos, "dep")


def revise(block: Block) -> None:
    """Change a sentence's rows in place."""
    rows = [row for row in block.rows if row[0].isdigit()]
    root = Root()
    words = [root.create_child(form=row[FORM], upos=row[UPOS], deprel=row[DEPREL]) for row in rows]
    for word, row in zip(words, rows, strict=True):
        word.parent = words[int(row[HEAD]) - 1] if row[HEAD] != "0" else root
    for word in words:
        revise_word(word)
    for word in words:
        while word.parent.deprel in LEAVES and word.deprel not in DEPENDENTS[word.parent.deprel]:
            word.parent = word.parent.parent
    if any(word.upos == "PUNCT" for word in words):
        PUNCTUATION.process_tree(root)
    for word, row in zip(words, rows, strict=True):
        row[UPOS], row[HEAD], row[DEPREL] = word.upos, str(word.parent.ord), word.deprel


def revised(lines: Iterable[str]) -> Iterator[str]:
    """Each sentence's block, with its comments and other columns as they were."""
    for block in read_blocks(lines):
        revise(block)
        yield "\n".join([*block.comments, *map("\t".join, block.rows)]) + "\n\n"


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("old", type=Path)
    command.add_argument("new", type=Path)
    arguments = command.parse_args()
    with arguments.old.open(encoding="utf-8-sig") as old, arguments.new.open("x", encoding="utf-8") as new:
        new.writelines(revised(old))


if __name__ == "__main__":
    main()
