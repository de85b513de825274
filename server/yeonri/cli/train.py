"""`yeonri train`."""

from pathlib import Path

import click


@click.command()
@click.argument("recipe")
@click.option("--train", "sources", multiple=True, required=True, metavar="[SCHEME=]FILE[*N]")
@click.option("--dev", multiple=True, metavar="[SCHEME=]FILE")
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--vocabulary", type=click.Path(path_type=Path, exists=True))
@click.option("--device", default="cpu")
@click.option("--set", "changes", multiple=True, metavar="TABLE.KEY=VALUE")
def train(
    recipe: str,
    sources: tuple[str, ...],
    dev: tuple[str, ...],
    out: Path,
    vocabulary: Path | None,
    device: str,
    changes: tuple[str, ...],
) -> None:
    """Train a model."""
    from yeonri.training import run
    from yeonri.training.recipe import read_recipe
    from yeonri.training.survey import Source

    settings = read_recipe(recipe, cuda=device.startswith("cuda"), changes=changes)
    run.train(settings, [*map(Source.parse, sources)], [*map(Source.parse, dev)], out, device, vocabulary)
