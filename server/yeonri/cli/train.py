"""`yeonri train`."""

from pathlib import Path

import click

from yeonri.training.recipe import read_recipe, recipe_names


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
    "sources",
    multiple=True,
    required=True,
    metavar="[SCHEME=]FILE[*N]",
    help="A corpus, seen N times an epoch. Repeat for more.",
)
@click.option("--dev", multiple=True, metavar="[SCHEME=]FILE", help="A corpus to score at each checkpoint.")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The model folder to write.")
@click.option("--init", metavar="MODEL", help="Fine-tune this model folder, or `bundled`.")
@click.option("--device", default="cpu", help="cpu or cuda.")
@click.option("--set", "changes", multiple=True, metavar="TABLE.KEY=VALUE", help="Change a setting of the recipe.")
def train(
    recipe: str,
    sources: tuple[str, ...],
    dev: tuple[str, ...],
    out: Path,
    init: str | None,
    device: str,
    changes: tuple[str, ...],
) -> None:
    """Train a model by RECIPE. Repeat the command to go on after an interruption."""
    settings = read_recipe(recipe, variant="init" if init else device.partition(":")[0], changes=changes)
    try:
        from yeonri.training import run
    except ModuleNotFoundError as error:
        raise click.ClickException(f"training needs {error.name}: install Yeonri with the `train` extra") from error
    from yeonri.model import Model
    from yeonri.training.survey import Source

    base = Model.open(None if init == "bundled" else init) if init else None
    run.train(settings, [*map(Source.parse, sources)], out, dev=[*map(Source.parse, dev)], base=base, device=device)
    click.echo(f"Wrote {out}")
