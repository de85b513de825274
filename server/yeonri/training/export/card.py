"""The model card of a new model, and the same figures on the terminal."""

from tqdm import tqdm

from yeonri.training.dev import Scores
from yeonri.training.loop import Progress
from yeonri.training.request import Request

RETENTION = "Agreement with the starting model on general text that was not rehearsed (100 is no change)"


def model_card(request: Request, progress: Progress, scores: Scores, kept: Scores | None = None) -> str:
    kind = "model" if request.recipe.layers else "encoder"
    lines = [f"# {request.out.resolve().name}", "", f"A Yeonri {kind} of the recipe `{request.recipe.name}`.", ""]
    if base := request.base:
        lines += [f"Fine-tuned from the model `{base.manifest.content_hash[:12]}`, whose licence it inherits.", ""]
    elif encoder := request.recipe.featuriser.get("encoder"):
        lines += [f"It holds the encoder `{encoder}`, whose licence applies too.", ""]
    lines += [f"Trained on {progress.sentences:,} sentences for {progress.seconds / 60:.1f} minutes, drawn from:", ""]
    lines += [f"- `{corpus.path.name}`" for corpus in request.corpora]
    lines += [f"- `{path.name}`, for the vocabulary" for path in request.texts]
    if request.base and request.recipe.training["rehearsal"]:
        lines += ["- Yeonri's sample of general text (CC BY-SA 4.0), model-labelled by the starting model"]
    for header, table in (("Dev set | Scores before export", scores), (f"Old layer | {RETENTION}", kept)):
        if table:
            lines += ["", f"| {header} |", "| --- | --- |"]
            lines += [f"| {name} | {_listed(figures)} |" for name, figures in table.items()]
    return "\n".join(lines) + "\n"


def show(title: str, scores: Scores) -> None:
    tqdm.write("\n".join([title, *(f"  {name}: {_listed(figures)}" for name, figures in scores.items())]))


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {figure:.2f}" for name, figure in figures.items())
