"""`yeonri export`: a Triton model repository for a model folder."""

from pathlib import Path

import click

from yeonri.encoders.triton.model_repository import INSTANCES, write_repository
from yeonri.model import Model


@click.command()
@click.argument("repository", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(path_type=Path), metavar="DIR", show_default="bundled", help="A model folder.")
@click.option("--device", default="cpu", help="Where Triton runs the encoder: cpu, cuda for every GPU, or cuda:N.")
@click.option(
    "--instances",
    type=click.IntRange(min=1),
    metavar="N",
    show_default=", ".join(f"{count} on {device}" for device, count in INSTANCES.items()),
    help="Encoder processes: one a core, or this many on each GPU.",
)
@click.option("--overwrite", is_flag=True, help="Replace the repository's yeonri model, with all its versions.")
def export(repository: Path, model: Path | None, device: str, instances: int | None, overwrite: bool) -> None:
    """Write a Triton model repository."""
    folder = write_repository(Model.open(model), repository, device=device, instances=instances, overwrite=overwrite)
    click.echo(f"Wrote {click.format_filename(folder)}")
