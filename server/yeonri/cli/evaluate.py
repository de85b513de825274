"""`yeonri evaluate`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from wcwidth import wcswidth

import yeonri
from yeonri.cli.flags import parsing_flags
from yeonri.document.printable import printable
from yeonri.errors import InputError
from yeonri.layers import LAYER_NAMES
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
LABEL_TITLES = {"by_relation": "Relation", "by_entity_type": "Entity type"}
MEASURES = ("gold", "found", "right", "precision", "recall", "f1")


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
@parsing_flags(without=("scheme", "decoder", "split", "analyser", *LAYER_NAMES))
@click.option("--user-dictionary", type=click.Path(path_type=Path), help="Your own words, names and entity types.")
@click.option("--device", default="cpu", help="cpu or cuda.")
@click.option("--by-label", is_flag=True, help="Also give precision, recall and F1 for each relation and entity type.")
@click.option(
    "--errors", "list_errors", is_flag=True, help="Also list each wrong word, head, relation, tag and entity."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    file: Path,
    model: Path | None,
    scheme: str | None,
    decoders: tuple[Decoder, ...],
    given: str,
    user_dictionary: Path | None,
    device: str,
    by_label: bool,
    list_errors: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Score a model on FILE: CoNLL-U, KLUE-DP, KLUE-NER, the 2016 contest format, or corrected results."""
    from yeonri.formats.corpora import read_corpus
    from yeonri.training.comparison import mistakes
    from yeonri.training.evaluation import paired_interval, raw_spans, score

    examples = list(read_corpus(file))
    if given == "words" and not any(example.span.words for example in examples):
        raise InputError(f"{file} does not mark its words, so they cannot be given")
    parser = yeonri.load(model, morphemes=False, device=device, user_dictionary=user_dictionary, **choices)
    relations = {relation for example in examples for relation in example.relations or ()}
    schemes = parser.pipeline.model.manifest.schemes
    scheme = scheme or max(schemes, key=lambda known: len(relations.intersection(known.relations))).name
    if given == "nothing":
        spans = list(parser.pipeline.splitter.split(" ".join(example.span.text for example in examples), "auto"))
    else:
        spans = [example.span for example in examples] if given == "words" else raw_spans(examples)

    reports, results = [], {}
    for decoder in dict.fromkeys(decoders):
        sentences = list(parser.parse_spans(spans, scheme=scheme, decoder=decoder))
        reports.append(report := score(examples, sentences))
        results[decoder] = result = report.scores
        if len(reports) > 1 and "uas" in result:
            result["gain"] = paired_interval(report, reports[0])
        if by_label:
            for key, tallies in zip(LABEL_TITLES, (report.relations, report.entity_types), strict=True):
                result[key] = {label: {name: getattr(t, name) for name in MEASURES} for label, t in tallies.items()}
        if list_errors:
            result["errors"] = [mistake._asdict() for mistake in mistakes(examples, sentences)]
    if as_json:
        click.echo(json.dumps({"scheme": scheme, "decoders": results}))
        return
    for decoder, result in results.items():
        lines = [f"{file.name}: {scheme}, {decoder}", *_scores(result, decoders[0]), *_labels(result)]
        lines += _errors(result, file)
        click.echo("\n" * (decoder != decoders[0]) + "\n".join(map(printable, lines)))


def _scores(result: dict[str, Any], baseline: str) -> Iterator[str]:
    for key, title in TITLES.items():
        if key in result:
            yield f"  {title:28}{result[key]:7.{0 if key == 'sentences' else 2}f}"
    for label, f1 in result.get("entity_types", {}).items():
        yield f"    {_padded(label, 26)}{f1:7.2f}"
    for key, (gain, low, high) in result.get("gain", {}).items():
        yield f"  {f'{TITLES[key]} over {baseline}':28}{gain:+7.2f}  (95%: {low:+.2f} to {high:+.2f})"


def _labels(result: dict[str, Any]) -> Iterator[str]:
    for key, title in LABEL_TITLES.items():
        if result.get(key):
            yield ""
            yield f"  {title:16}" + "".join(f"{name.title():>10}" for name in MEASURES)
            for label, measures in result[key].items():
                figures = (f"{value:10.{2 if isinstance(value, float) else 0}f}" for value in measures.values())
                yield f"  {_padded(label, 16)}{''.join(figures)}"


def _errors(result: dict[str, Any], file: Path) -> Iterator[str]:
    """As FILE:LINE, which editors jump to."""
    if "errors" in result:
        yield from ("", f"  Errors: {len(result['errors']):,}")
    for error in result.get("errors", ()):
        subject = error["text"] if error["word"] is None else f"word {error['word']}, {error['text']}"
        wrong = f"expected {error['expected'] or 'nothing'}, found {error['found'] or 'nothing'}"
        yield f"{file}:{error['line']}: {error['kind']}: {subject}: {wrong}"


def _padded(label: str, width: int) -> str:
    return label + " " * (width - wcswidth(printable(label)))
