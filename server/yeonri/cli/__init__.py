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
        except EOFError as error:  # which click would take for the user's Ctrl-D, and show as "Aborted!"
            raise click.ClickException(f"a file or connection ended too soon{_where(error)}: {error}") from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}{'' if place else _where(error)}") from error


def _where(error: Exception) -> str:
    """For an error that names no file, the code that met it is the best clue."""
    import traceback

    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    return f" (in {frame.f_globals.get('__name__')}.{frame.f_code.co_name})"


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def main() -> None:
    """Korean dependency trees, entities and morphemes."""
