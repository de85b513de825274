"""The bundled model's accuracy, as Markdown tables.

    python benchmarks/accuracy.py DATA

DATA holds ud-kaist-dev.conllu, ud-kaist-test.conllu, klue-dp-test.tsv and klue-ner-dev.tsv.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import yeonri
from yeonri.formats.corpora import Example, read_corpus
from yeonri.training.data.unspacing import with_unspaced
from yeonri.training.evaluation import Report, paired_interval, raw_spans, score

TREEBANKS = {"ud-kaist-dev.conllu": "ud", "ud-kaist-test.conllu": "ud", "klue-dp-test.tsv": "sejong"}
SOURCES = {"wikitree": "news", "airbnb": "lodging reviews", "nsmc": "film reviews"}
Scorer = Callable[..., Report]


def header(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")


def row(*cells: object) -> None:
    print(f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in cells)} |", flush=True)


def attachment(report: Report) -> str:
    return f"{report.scores['uas']:.2f} / {report.scores['las']:.2f}"


def by_source(name: str, examples: list[Example]) -> dict[str, list[Example]]:
    """KLUE's ids end in the name of their source."""
    parts = {f"{name}, {kind}": [e for e in examples if e.name.endswith(source)] for source, kind in SOURCES.items()}
    return {name: examples} | {title: own for title, own in parts.items() if own}


def decoders(run: Scorer, treebanks: dict[str, list[Example]]) -> None:
    header("UAS / LAS", "`transition`", "`graph`", "`dual`", "Its UAS gain", "`dual-paper`", "Its UAS gain")
    dual = {}
    for name, examples in treebanks.items():
        own = {
            d: run(examples, scheme=TREEBANKS[name], decoder=d) for d in ("transition", "graph", "dual", "dual-paper")
        }
        gains = {d: "{:+.2f} ({:+.2f} to {:+.2f})".format(*paired_interval(own[d], own["graph"])["uas"]) for d in own}
        cells = (attachment(own["dual"]), gains["dual"], attachment(own["dual-paper"]), gains["dual-paper"])
        row(name, attachment(own["transition"]), attachment(own["graph"]), *cells)
        dual[name] = own["dual"].scores
    header("`dual`", "Mean rounds", "Converged, %", "Agreed at once, %", "Right if agreed, %", "Right if not, %")
    for name, scores in dual.items():
        row(name, *(scores[key] for key in ("rounds", "converged", "agreed", "uas_agreed", "uas_disputed")))


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("data", type=Path)
    data = command.parse_args().data
    parser = yeonri.load(morphemes=False)

    def run(examples: Sequence[Example], **options: Any) -> Report:
        return score(examples, list(parser.parse_spans(raw_spans(examples), **options)))

    treebanks = {name: list(read_corpus(data / name)) for name in TREEBANKS}
    header("UAS / LAS", "Sentences", "Sentences given", "Sentences found too")
    for name, everything in treebanks.items():
        for title, examples in by_source(name, everything).items():
            whole = parser.parse(" ".join(example.span.text for example in examples), scheme=TREEBANKS[name])
            given = run(examples, scheme=TREEBANKS[name])
            row(title, len(examples), attachment(given), attachment(score(examples, whole.sentences)))

    entities = list(read_corpus(data / "klue-ner-dev.tsv"))
    header("Entity F1", "Sentences", "`sejong`", "`ud`")
    unspaced = {"klue-ner-dev.tsv, half or all of its spaces removed": list(with_unspaced(entities, 1))[1::2]}
    for title, examples in (by_source("klue-ner-dev.tsv", entities) | unspaced).items():
        row(title, len(examples), *(run(examples, scheme=scheme).scores["entity_f1"] for scheme in ("sejong", "ud")))
    decoders(run, treebanks)


if __name__ == "__main__":
    main()
