"""The bundled model's accuracy, as Markdown tables.

    python benchmarks/accuracy.py DATA [--model FOLDER]

DATA holds ud-kaist-2.16-dev.conllu, ud-kaist-2.16-test.conllu, klue-dp-test.tsv and klue-ner-dev.tsv.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tables import publish

import yeonri
from yeonri.formats import conllu
from yeonri.formats.corpora import Example, read_corpus
from yeonri.parser import Parser
from yeonri.training.data.unspacing import with_unspaced
from yeonri.training.evaluation import Report, paired_interval, raw_spans, score

KAIST_TEST = "ud-kaist-2.16-test.conllu"
TREEBANKS = {
    "Kaist dev": ("ud-kaist-2.16-dev.conllu", "ud"),
    "Kaist test": (KAIST_TEST, "ud"),
    "KLUE-DP test": ("klue-dp-test.tsv", "sejong"),
}
GENRES = {"wikitree": "news", "airbnb": "lodging reviews", "nsmc": "film reviews"}
DECODERS = ("transition", "graph", "dual", "dual-paper")
Rows = Iterator[list[object]]


def run(parser: Parser, examples: Sequence[Example], **options: Any) -> Report:
    return score(examples, list(parser.parse_spans(raw_spans(examples), **options)))


def attachment(report: Report) -> str:
    return f"{report.scores['uas']:.2f} / {report.scores['las']:.2f}"


def by_genre(name: str, examples: list[Example]) -> dict[str, list[Example]]:
    """KLUE's ids end in the name of their source."""
    parts = {f"{name}, {genre}": [e for e in examples if e.name.endswith(end)] for end, genre in GENRES.items()}
    return {name: examples} | {title: part for title, part in parts.items() if part}


def trees(parser: Parser, data: Path) -> Rows:
    for name, (file, scheme) in TREEBANKS.items():
        for title, examples in by_genre(name, list(read_corpus(data / file))).items():
            words_given = score(examples, list(parser.parse_spans([e.span for e in examples], scheme=scheme)))
            whole = parser.parse(" ".join(example.span.text for example in examples), scheme=scheme)
            reports = words_given, run(parser, examples, scheme=scheme), score(examples, whole.sentences)
            yield [title, len(examples), *map(attachment, reports)]


def entities(parser: Parser, data: Path) -> Rows:
    everything = list(read_corpus(data / "klue-ner-dev.tsv"))
    unspaced = {"KLUE-NER dev, half or all of its spaces removed": list(with_unspaced(everything, 1))[1::2]}
    for title, examples in (by_genre("KLUE-NER dev", everything) | unspaced).items():
        figures = (run(parser, examples, scheme=scheme).scores["entity_f1"] for scheme in ("sejong", "ud"))
        yield [title, len(examples), *(f"{figure:.2f}" for figure in figures)]


def valid_share(path: Path, sentences: int) -> str:
    command = [sys.executable, "-m", "udtools.cli", "--lang=ko", "--level=5", "--max-err=0", str(path)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if "*** " not in (report := result.stdout + result.stderr):
        raise SystemExit(report)
    invalid = set(re.findall(r"Sent (\S+)\]: \[L\d (?!WARNING)", report))
    return f"{100 - 100 * len(invalid) / sentences:.1f}"


def validity(parser: Parser, data: Path) -> Rows:
    spans = raw_spans(read_corpus(data / KAIST_TEST))
    parsed = parser.parse_spans(spans, scheme="ud", morphemes=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "parsed.conllu")
        path.write_text("".join(conllu.render(sentence, str(at)) for at, sentence in enumerate(parsed)), "utf-8")
        yield ["Yeonri's CoNLL-U, with morphemes", valid_share(path, len(spans))]
    yield ["The treebank's own file", valid_share(data / KAIST_TEST, len(spans))]


def compare_decoders(parser: Parser, data: Path) -> None:
    rows: list[list[object]] = []
    agreement: list[list[object]] = []
    for name, (file, scheme) in TREEBANKS.items():
        examples = list(read_corpus(data / file))
        reports = {decoder: run(parser, examples, scheme=scheme, decoder=decoder) for decoder in DECODERS}
        rows.append([name])
        for decoder, report in reports.items():
            rows[-1].append(attachment(report))
            if decoder.startswith("dual"):
                rows[-1].append(
                    "{:+.2f} ({:+.2f} to {:+.2f})".format(*paired_interval(report, reports["graph"])["uas"])
                )
        figures = ("rounds", "converged", "agreed", "uas_agreed", "uas_disputed")
        agreement.append([name, *(f"{reports['dual'].scores[figure]:.2f}" for figure in figures)])
    header = ["UAS / LAS", "`transition`", "`graph`", "`dual`", "Its UAS gain", "`dual-paper`", "Its UAS gain"]
    publish("decoders", header, rows)
    header = ["`dual`", "Mean rounds", "Converged, %", "Agreed at once, %", "Right if agreed, %", "Right if not, %"]
    publish("agreement", header, agreement)


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("data", type=Path)
    command.add_argument("--model", type=Path)
    arguments = command.parse_args()
    parser, data = yeonri.load(arguments.model, morphemes=False), arguments.data
    header = ["UAS / LAS", "Sentences", "Words given", "Sentences given", "Sentences found too"]
    publish("trees", header, trees(parser, data))
    publish("entities", ["Entity F1", "Sentences", "`sejong`", "`ud`"], entities(parser, data))
    publish("validity", ["Kaist test", "Sentences that pass `udvalidate` at level 5, %"], validity(parser, data))
    compare_decoders(parser, data)


if __name__ == "__main__":
    main()
