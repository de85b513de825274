"""Teach the bundled model the entity type LAW from 200 sentences, and measure what it learns and forgets.

    python benchmarks/fine_tuning.py DATA OUT

DATA holds legal.txt, with a sentence of a ruling or statute on each line, and the test files of accuracy.py. A pattern
labels the names of laws. One run marks nothing else, and in the other the bundled model marks its types too.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tables import publish

import yeonri
from yeonri.columns import Span
from yeonri.formats.corpora import Example, read_corpus
from yeonri.model import Model
from yeonri.training.data.rehearsal import completed
from yeonri.training.evaluation import raw_spans, score

TRAINING, HELD_OUT = 200, 300
CITED = re.compile(r"(?<![가-힣])([가-힣]+법)」? 제\d+조")
MENTIONED = re.compile(
    r"(?:(?<=「)[^「」]*?)?(?<![가-힣])([가-힣]+법)(?: 시행령| 시행규칙)?(?=[^가-힣]|[은을이의에과상]|$)"
)
"""A name has one word, or all those between its corner brackets."""
NOT_NAMES = {"동법", "구법", "같은법", "이법", "본법", "신법", "위법", "방법", "입법", "개정법", "현행법"}
TESTS = {
    "klue-ner-dev.tsv": ("sejong", "entity_f1"),
    "klue-dp-test.tsv": ("sejong", "las"),
    "ud-kaist-2.16-test.conllu": ("ud", "las"),
}


def law_sentences(path: Path) -> list[Example]:
    """A law is a word that is somewhere cited with an article. Four sentences in five name a new one."""
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if len(line) < 200 and "관한" not in line]
    random.Random(0).shuffle(lines)
    laws = {name for line in lines for name in CITED.findall(line)} - NOT_NAMES
    examples: list[Example] = []
    seen: set[str] = set()
    for line in lines:
        found = [match for match in MENTIONED.finditer(line) if match[1] in laws]
        names = {match[1] for match in found}
        if names - seen if len(examples) % 5 else not names:
            seen |= names
            examples.append(Example(0, "", Span(line), entities=[(*match.span(), "LAW") for match in found]))
    return examples[: TRAINING + HELD_OUT]


def write(examples: list[Example], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for example in examples:
            file.write(f"# text = {example.span.text}\n# entities = {json.dumps(example.entities)}\n")
            file.writelines(f"{at}\t{form}" + "\t_" * 8 + "\n" for at, form in enumerate(example.span.text.split(), 1))
            file.write("\n")


def figures(model: Path | None, held_out: list[Example], data: Path) -> Iterator[str]:
    parser = yeonri.load(model, morphemes=False, threads=1)
    laws = score(held_out, list(parser.parse_spans(raw_spans(held_out)))).scores["entity_types"]
    yield f"{laws['LAW']:.1f}" if model else ""
    for name, (scheme, figure) in TESTS.items():
        examples = list(read_corpus(data / name))
        yield f"{score(examples, list(parser.parse_spans(raw_spans(examples), scheme=scheme))).scores[figure]:.2f}"


def rows(data: Path, out: Path) -> Iterator[list[str]]:
    examples = law_sentences(data / "legal.txt")
    training, held_out = examples[:TRAINING], examples[TRAINING:]
    bundled = Model.open()
    with_old = list(completed(bundled, training, "sejong", trees=False, types=bundled.manifest.entity_labels))
    yield ["Nothing: the bundled model", *figures(None, held_out, data), ""]
    for name, title, corpus in (("alone", "`LAW` alone", training), ("all", "`LAW` and the old types", with_old)):
        write(corpus, path := out / f"{name}.conllu")
        before = os.times()
        command = ["train", "compact", "--init=bundled", f"--train={path}", f"--out={out / name}"]
        subprocess.run([sys.executable, "-m", "yeonri", *command], check=True, stdout=sys.stderr)
        after = os.times()
        spent = after.children_user + after.children_system - before.children_user - before.children_system
        yield [title, *figures(out / name, held_out, data), f"{spent / 60:.1f}"]


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("data", type=Path)
    command.add_argument("out", type=Path)
    arguments = command.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    header = ["The 200 sentences mark", "`LAW` F1", "KLUE-NER dev F1", "KLUE-DP LAS", "Kaist LAS", "CPU minutes"]
    publish("fine-tuning", header, rows(arguments.data, arguments.out))


if __name__ == "__main__":
    main()
