"""`yeonri train`."""

from importlib.util import find_spec
from pathlib import Path

import click

from yeonri.errors import InputError
from yeonri.training.recipe import read_recipe, recipe_names

READER = "reader"
TRAINING_LIBRARIES = ("torch", "onnx", "onnxscript", "transformers", "gensim")
"""Looked for at the start, since a run would miss some of them only at its end."""


def _list_recipes(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        for name in recipe_names():
            click.echo(f"{name:14}{read_recipe(name).description}")
        context.exit()


@click.command()
@click.argument("recipe")
@click.option(
    "--list", is_flag=True, is_eager=True, expose_value=False, callback=_list_recipes, help="List the recipes."
)
@click.option(
    "--train",
    "corpora",
    multiple=True,
    metavar="[SCHEME=]FILE[*N]",
    help="A corpus, seen N times an epoch. Repeat for more.",
)
@click.option("--dev", multiple=True, metavar="[SCHEME=]FILE", help="A corpus to score at each checkpoint.")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The model folder to write.")
@click.option("--init", metavar="MODEL", help="Fine-tune this model folder, or `bundled`.")
@click.option("--only-my-types", is_flag=True, help="With --init, drop the entity types that your corpora lack.")
@click.option(
    "--text",
    "texts",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="FILE",
    help="Plain text to learn the vocabulary and its vectors from, besides the corpora. All that `reader` needs.",
)
@click.option(
    "--vocabulary", type=click.Path(path_type=Path), metavar="MODEL", help="Take this folder's vocabulary and vectors."
)
@click.option("--device", default="cpu", help="cpu, cuda or cuda:N.")
@click.option("--set", "changes", multiple=True, metavar="TABLE.KEY=VALUE", help="Change a setting of the recipe.")
def train(
    recipe: str,
    corpora: tuple[str, ...],
    dev: tuple[str, ...],
    out: Path,
    init: str | None,
    only_my_types: bool,
    texts: tuple[Path, ...],
    vocabulary: Path | None,
    device: str,
    changes: tuple[str, ...],
) -> None:
    """Train a model by RECIPE. Repeat the command to go on after an interruption."""
    settings = read_recipe(recipe, variant="init" if init else "cuda" * device.startswith("cuda"), changes=changes)
    if recipe == READER:
        if corpora or dev or init or only_my_types or vocabulary or not texts:
            raise click.UsageError(f"{READER} learns from --text alone, with no --train, --dev, --init or --vocabulary")
    elif not corpora:
        raise click.UsageError("Missing option '--train'.")
    if init and not settings.layers:
        raise InputError(f"{recipe} has no --init: fine-tune its encoder with bert-dual")
    if missing := [name for name in TRAINING_LIBRARIES if find_spec(name) is None]:
        raise click.ClickException(f"training needs {', '.join(missing)}: install Yeonri with the `train` extra")
    if recipe == READER:
        from yeonri.training.reader.run import train as train_reader

        train_reader(settings, texts, out, device)
        click.echo(f"Wrote {out}")
        return
    from yeonri.model import Model
    from yeonri.training.data.survey import Corpus
    from yeonri.training.request import Request

    request = Request(
        recipe=settings,
        corpora=[*map(Corpus.parse, corpora)],
        out=out,
        dev=[*map(Corpus.parse, dev)],
        texts=texts,
        vocabulary=vocabulary,
        base=Model.open(None if init == "bundled" else init) if init else None,
        only_my_types=only_my_types,
        device=device,
    )
    if settings.layers:
        from yeonri.training import run

        run.train(request)
    else:
        from yeonri.training import pretraining

        pretraining.pretrain(request)
    click.echo(f"Wrote {out}")
