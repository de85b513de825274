"""The `yeonri` command. Each subcommand lives in the module of its name and is imported only when used."""

import importlib

import click

from yeonri import __version__
from yeonri.errors import YeonriError

COMMANDS = ("parse", "serve", "loadtest", "train", "evaluate", "export")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(importlib.import_module(f"yeonri.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except YeonriError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def main() -> None:
    """Korean dependency trees, entities and morphemes."""
