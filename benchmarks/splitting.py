"""Sentence splitting, beside Kiwi's own splitter.

    python benchmarks/splitting.py ko_kaist-ud-test.conllu klue-dp-test.tsv sentence-ends.jsonl

A treebank's sentences are joined into paragraphs in each of several layouts, and boundaries are scored, but for the end
of a paragraph. JSON Lines, with a `text` and its `sentences` on each, is scored by the sentences found exactly.
"""

import argparse
import json
import re
import textwrap
import time
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from kiwipiepy import Kiwi
from tables import publish

from yeonri.segmentation.sentences import Splitter

PARAGRAPH = 5
Ends = Callable[[str], list[int]]


def wrapped(sentences: list[str]) -> str:
    return textwrap.fill(" ".join(sentences), 40, break_long_words=False, break_on_hyphens=False)


LAYOUTS: dict[str, Callable[[list[str]], str]] = {
    "prose": " ".join,
    "no space after a sentence": "".join,
    "a sentence a line": "\n".join,
    "wrapped at 40 characters": wrapped,
    "no final punctuation": " ".join,
}


def read(path: Path) -> list[str]:
    """The sentences of a CoNLL-U or KLUE-DP file."""
    found = re.findall(r"^(?:# text = |## klue-dp\S*\t)(.+)$", path.read_text(encoding="utf-8-sig"), re.MULTILINE)
    return [" ".join(sentence.split()) for sentence in found]


def paragraphs(sentences: list[str], layout: str) -> Iterator[tuple[str, set[int]]]:
    """Each paragraph, and where its sentences but the last end."""
    if layout == "no final punctuation":
        sentences = [bare for sentence in sentences if (bare := sentence.rstrip(".?! "))]
    for first in range(0, len(sentences), PARAGRAPH):
        group = sentences[first : first + PARAGRAPH]
        yield LAYOUTS[layout](group), {len(LAYOUTS[layout](group[:count])) for count in range(1, len(group))}


def score(split: Ends, texts: list[tuple[str, set[int]]], sentences: int) -> str:
    started = time.process_time()
    found = [set(split(text)[:-1]) for text, _ in texts]
    seconds = time.process_time() - started
    hits = sum(len(ends & gold) for ends, (_, gold) in zip(found, texts, strict=True))
    f1 = 200 * hits / (sum(map(len, found)) + sum(len(gold) for _, gold in texts))
    return f"{f1:.1f} | {seconds / sentences * 1e6:.0f}"


def exact(split: Ends, records: list[dict]) -> str:
    """Places are counted without white space."""
    started, hits, total = time.process_time(), 0, 0
    for record in records:
        found = [len("".join(record["text"][:end].split())) for end in (0, *split(record["text"]))]
        gold = accumulate((len("".join(sentence.split())) for sentence in record["sentences"]), initial=0)
        hits, total = hits + len(set(pairwise(found)) & set(pairwise(gold))), total + len(record["sentences"])
    return f"{100 * hits / total:.1f} | {(time.process_time() - started) / total * 1e6:.0f}"


def rows(path: Path, systems: list[Ends]) -> Iterator[list[str]]:
    if path.suffix == ".jsonl":
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        yield [path.stem, "as written, % exact", *(exact(split, records) for split in systems)]
        return
    sentences = read(path)
    for layout in LAYOUTS:
        texts = list(paragraphs(sentences, layout))
        yield [path.stem, layout, *(score(split, texts, len(sentences)) for split in systems)]


def ours() -> Ends:
    splitter = Splitter()
    return lambda text: [span.start + len(span.text) for span in splitter.split(text, "auto")]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("corpora", nargs="+", type=Path)
    corpora = arguments.parse_args().corpora

    kiwi = Kiwi(num_workers=1)
    systems = [ours(), lambda text: [sentence.end for sentence in kiwi.split_into_sents(text, return_sub_sents=False)]]
    for split in systems:
        split("뭐 해 나 심심해")  # loads its model
    header = ["Corpus", "Layout", "Yeonri", "µs", "Kiwi", "µs"]
    publish("splitting", header, (row for path in corpora for row in rows(path, systems)))


if __name__ == "__main__":
    main()
