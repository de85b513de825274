"""The flags of every command that parses, built from the layers and the named options."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import fields
from typing import Any, TypeVar

import click

from yeonri.layers import LAYERS
from yeonri.options import ANALYSERS, CHOICES, Options

Command = TypeVar("Command", bound=Callable[..., Any])


def parsing_flags(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """A decorator that adds a flag for each field of `Options`, and `--analyser`, apart from those named."""

    def decorate(command: Command) -> Command:
        for name, flag in reversed(list(_flags())):
            if name not in without:
                command = flag(command)
        return command

    return decorate


def options_of(flags: Mapping[str, Any]) -> Options:
    """The `Options` among a command's keyword arguments. Those that it has no flag for keep their defaults."""
    return Options(**{field.name: flags[field.name] for field in fields(Options) if field.name in flags})


def _flags() -> Iterator[tuple[str, Callable[[Any], Any]]]:
    for name, values, summary in CHOICES:
        if values:
            yield name, click.option(f"--{name}", type=click.Choice(values), default=values[0], help=summary)
        else:
            yield name, click.option(f"--{name}", metavar="NAME", help=f"{summary}  [default: the model's first]")
    for layer in LAYERS:
        yield layer.name, click.option(f"--{layer.name}/--no-{layer.name}", default=True, help=f"{layer.summary}.")
    summary = "What finds the morphemes: kiwi is the more exact, and fast takes a fraction of the time."
    yield "analyser", click.option("--analyser", type=click.Choice(ANALYSERS), default=ANALYSERS[0], help=summary)
