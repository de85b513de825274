"""What the engines' workers are sent."""

from dataclasses import replace

from yeonri.options import Options
from yeonri.parser import Parser, Setup


def for_workers(parser: Parser | None) -> Parser:
    """The parser on one thread unless it was given more, since an engine runs a task on every core.

    It travels as its settings, and each worker process loads it once.
    """
    if parser is None:
        return Parser(Setup(threads=1), Options())
    return parser if parser.setup.threads else Parser(replace(parser.setup, threads=1), parser.options)
