"""The fixtures are the same dev sentences in releases 2.10 and 2.16."""

import runpy

import pytest

from support.toys import FIXTURES
from yeonri.formats.conllu import DEPREL, FORM, HEAD, UPOS, read_blocks


def trees(text):
    blocks = read_blocks(text.splitlines())
    return [(row[FORM], row[UPOS], row[HEAD], row[DEPREL]) for block in blocks for row in block.rows]


def test_old_trees_become_the_official_new_ones_which_stay_as_they_are():
    pytest.importorskip("udapi")
    revised = runpy.run_path(FIXTURES.parents[1] / "scripts" / "revise_kaist.py")["revised"]
    old, new = ((FIXTURES / f"kaist-dev-{release}.conllu").read_text(encoding="utf-8") for release in ("2.10", "2.16"))
    assert sum(before != after for before, after in zip(trees(old), trees(new), strict=True)) > 20
    assert trees("".join(revised(old.splitlines()))) == trees(new)
    assert trees("".join(revised(new.splitlines()))) == trees(new)
