"""The model card of a new model."""

from collections.abc import Mapping, Sequence
from typing import Any

from yeonri.model import Model
from yeonri.training.loop import Progress
from yeonri.training.recipe import Recipe
from yeonri.training.survey import Source


def model_card(
    name: str,
    recipe: Recipe,
    sources: Sequence[Source],
    base: Model | None,
    progress: Progress,
    dev_scores: Mapping[str, Mapping[str, Any]],
) -> str:
    lines = [f"# {name}", "", f"A Yeonri model of the recipe `{recipe.name}`.", ""]
    if base:
        lines += [f"Fine-tuned from the model `{base.manifest.content_hash[:12]}`, whose licence it inherits.", ""]
    lines += [f"Trained on {progress.sentences:,} sentences for {progress.seconds / 60:.1f} minutes, drawn from:", ""]
    lines += [f"- `{source.path.name}`" for source in sources]
    if dev_scores:
        lines += ["", "| Dev set | Scores before int8 export |", "| --- | --- |"]
    for corpus, scores in dev_scores.items():
        lines.append(f"| `{corpus}` | {', '.join(f'{key} {value:.2f}' for key, value in scores.items())} |")
    return "\n".join(lines) + "\n"
