"""The model card of a new model, and the same figures on the terminal."""

from tqdm import tqdm

from yeonri.training.dev import Scores
from yeonri.training.loop import Progress
from yeonri.training.request import Request


def model_card(request: Request, progress: Progress, scores: Scores) -> str:
    kind = "model" if request.recipe.layers else "encoder"
    lines = [f"# {request.out.resolve().name}", "", f"A Yeonri {kind} of the recipe `{request.recipe.name}`.", ""]
    if base := request.base:
        lines += [f"Fine-tuned from the model `{base.manifest.content_hash[:12]}`, whose licence it inherits.", ""]
    elif encoder := request.recipe.featuriser.get("encoder"):
        lines += [f"It holds the encoder `{encoder}`, whose licence applies too.", ""]
    lines += [f"Trained on {progress.sentences:,} sentences for {progress.seconds / 60:.1f} minutes, drawn from:", ""]
    lines += [f"- `{corpus.path.name}`" for corpus in request.corpora]
    lines += [f"- `{path.name}`, for the vocabulary" for path in request.texts]
    if scores:
        lines += ["", "| Dev set | Scores before export |", "| --- | --- |"]
        lines += [f"| {name} | {_listed(figures)} |" for name, figures in scores.items()]
    return "\n".join(lines) + "\n"


def show(title: str, scores: Scores) -> None:
    tqdm.write("\n".join([title, *(f"  {name}: {_listed(figures)}" for name, figures in scores.items())]))


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {figure:.2f}" for name, figure in figures.items())
