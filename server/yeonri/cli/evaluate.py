"""`yeonri evaluate`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import yeonri
from yeonri.options import DECODERS, Decoder

TITLES = {
    "sentences": "Sentences",
    "words": "Words F1",
    "upos": "UPOS",
    "uas": "UAS",
    "las": "LAS",
    "rounds": "Mean rounds",
    "converged": "Sentences converged, %",
    "agreed": "Heads agreed at once, %",
    "uas_agreed": "  right among those, %",
    "uas_disputed": "  right among the rest, %",
    "entity_f1": "Entity F1, macro",
    "entity_micro_f1": "Entity F1, micro",
}


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--model", type=click.Path(path_type=Path), help="A model folder.  [default: the bundled one]")
@click.option("--scheme", help="[default: the one with most of the file's relations]")
@click.option(
    "--decoder",
    "decoders",
    type=click.Choice(DECODERS),
    multiple=True,
    default=["dual"],
    help="Repeat to compare each with the first, by a paired bootstrap.",
)
@click.option(
    "--given",
    type=click.Choice(["sentences", "words", "nothing"]),
    default="sentences",
    help="What the parser is told: each sentence's raw text, its gold words too, or only one running text.",
)
@click.option("--device", default="cpu", help="cpu or cuda.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    file: Path,
    model: Path | None,
    scheme: str | None,
    decoders: tuple[Decoder, ...],
    given: str,
    device: str,
    as_json: bool,
) -> None:
    """Score a model on FILE: CoNLL-U, KLUE-DP, KLUE-NER or the 2016 contest format."""
    from yeonri.formats.corpora import read_corpus
    from yeonri.training.evaluation import paired_interval, raw_spans, score

    examples = list(read_corpus(file))
    parser = yeonri.load(model, morphemes=False, device=device)
    relations = {relation for example in examples for relation in example.relations or ()}
    schemes = parser.pipeline.model.manifest.schemes
    scheme = scheme or max(schemes, key=lambda own: len(relations.intersection(own.relations))).name
    if given == "nothing":
        spans = list(parser.pipeline.splitter.split(" ".join(example.span.text for example in examples), "auto"))
    else:
        spans = [example.span for example in examples] if given == "words" else raw_spans(examples)

    reports = {name: score(examples, list(parser.parse_spans(spans, scheme=scheme, decoder=name))) for name in decoders}
    for name, report in reports.items():
        if name != decoders[0] and "uas" in report.scores:
            report.scores["gain"] = paired_interval(report, reports[decoders[0]])
    if as_json:
        click.echo(json.dumps({"scheme": scheme, "decoders": {name: own.scores for name, own in reports.items()}}))
    else:
        blocks = ([f"{file.name}: {scheme}, {name}", *_lines(own.scores, decoders[0])] for name, own in reports.items())
        click.echo("\n\n".join("\n".join(block) for block in blocks))


def _lines(scores: dict[str, Any], baseline: str) -> Iterator[str]:
    for key, title in TITLES.items():
        if key in scores:
            yield f"  {title:28}{scores[key]:7.{0 if key == 'sentences' else 2}f}"
    for label, f1 in scores.get("entity_types", {}).items():
        yield f"    {label:26}{f1:7.2f}"
    for key, (gain, low, high) in scores.get("gain", {}).items():
        yield f"  {f'{TITLES[key]} over {baseline}':28}{gain:+7.2f}  (95%: {low:+.2f} to {high:+.2f})"
