"""Real sentences for tests that need many."""

from support.tools import ROOT
from yeonri.formats.corpora import read_corpus

FILES = ("kaist.conllu", "klue-dp.tsv", "klue-ner.tsv")
SENTENCES = [example.span.text for name in FILES for example in read_corpus(ROOT / "tests" / "fixtures" / name)]
