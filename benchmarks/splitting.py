"""Sentence boundary F1 and speed, beside Kiwi's own splitter.

    python benchmarks/splitting.py ko_kaist-ud-test.conllu klue-dp-test.tsv

A corpus's sentences are joined into paragraphs in each of several layouts. The end of a paragraph is not scored.
"""

import argparse
import re
import textwrap
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from kiwipiepy import Kiwi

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
        own = sentences[first : first + PARAGRAPH]
        yield LAYOUTS[layout](own), {len(LAYOUTS[layout](own[:count])) for count in range(1, len(own))}


def score(split: Ends, texts: list[tuple[str, set[int]]], sentences: int) -> str:
    started = time.process_time()
    found = [set(split(text)[:-1]) for text, _ in texts]
    seconds = time.process_time() - started
    hits = sum(len(ends & gold) for ends, (_, gold) in zip(found, texts, strict=True))
    f1 = 200 * hits / (sum(map(len, found)) + sum(len(gold) for _, gold in texts))
    return f"{f1:.1f} | {seconds / sentences * 1e6:.0f}"


def ours() -> Ends:
    splitter = Splitter()
    return lambda text: [span.start + len(span.text) for span in splitter.split(text, "auto")]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    arguments.add_argument("corpora", nargs="+", type=Path)
    corpora = arguments.parse_args().corpora

    kiwi = Kiwi(num_workers=1)
    systems: dict[str, Ends] = {
        "Yeonri": ours(),
        "Kiwi": lambda text: [sentence.end for sentence in kiwi.split_into_sents(text, return_sub_sents=False)],
    }
    for split in systems.values():
        split("뭐 해 나 심심해")  # loads Kiwi
    print("| Corpus | Layout |", *(f"{name} F1 | µs |" for name in systems))
    print("| --- " * (2 + 2 * len(systems)) + "|")
    for path in corpora:
        sentences = read(path)
        for layout in LAYOUTS:
            texts = list(paragraphs(sentences, layout))
            cells = (f"{score(split, texts, len(sentences))} |" for split in systems.values())
            print(f"| {path.name} | {layout} |", *cells, flush=True)


if __name__ == "__main__":
    main()
