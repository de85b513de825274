"""`yeonri parse`."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import click
from click.core import ParameterSource

import yeonri
from yeonri.cli.flags import options_of, parsing_flags
from yeonri.cli.resuming import unfinished
from yeonri.cli.running import Parse, Run
from yeonri.formats.inputs import FORMAT_OF_SUFFIX, Batch, Reader
from yeonri.formats.outputs import writer
from yeonri.options import Options
from yeonri.segmentation.sentences import Splitter

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SERVER_BATCHES = 8
"""In flight at once, to keep several workers busy."""
LOCAL = ("model", "device", "analyser", "user_dictionary")
REMOTE = ("api_key", "tls", "tls_ca", "tls_cert", "tls_key")


def _encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is not an encoding, such as utf-8, cp949 or utf-16") from None
    return name


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["tree", "conllu", "jsonl", "svg"]),
    help="What to write.  [default: by the suffix of --output, or else tree]",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, allow_dash=True), help="Write to this file.")
@click.option("--resume", is_flag=True, help="Go on with an interrupted run into --output.")
@parsing_flags()
@click.option(
    "--input-format",
    type=click.Choice(["text", "jsonl", "conllu"]),
    help="What to read.  [default: by each file's suffix, or else text]",
)
@click.option("--text-field", metavar="NAME", help="Read JSON Lines, and parse this field.  [default: text]")
@click.option("--encoding", default="utf-8", callback=_encoding, metavar="NAME", help="The input's, such as cp949.")
@click.option("--threads", type=click.IntRange(1, 256), metavar="N", help="Cores to use.  [default: up to 4]")
@click.option("--model", metavar="DIR", help="A model folder.  [default: the bundled model]")
@click.option("--device", metavar="cpu|cuda", help="Where the encoder runs.  [default: cpu]")
@click.option("--user-dictionary", type=FILE, help="Words for Kiwi: a form, a tab and a tag on each line.")
@click.option("--server", metavar="HOST:PORT", help="Parse on a gateway.")
@click.option("--api-key", envvar="YEONRI_API_KEY", show_envvar=True, metavar="KEY", help="The gateway's key.")
@click.option("--tls", is_flag=True, help="Use TLS to the gateway. The next three flags imply it.")
@click.option("--tls-ca", type=FILE, help="The authority that signed the gateway's certificate.")
@click.option("--tls-cert", type=FILE, help="A client certificate to show the gateway.")
@click.option("--tls-key", type=FILE, help="That certificate's private key.")
def parse(files: tuple[str, ...], output: str | None, output_format: str | None, resume: bool, **flags: Any) -> None:
    """Parse files, or standard input.

    A bad record or an overlong line is reported and the run goes on, ending with status 1.
    """
    paths = list(files or "-")
    target = None if output in (None, "-") else Path(output or "")
    name = output_format or {**FORMAT_OF_SUFFIX, ".svg": "svg"}.get(target.suffix.lower() if target else "", "tree")
    _check(paths, target, name, resume, flags)
    try:
        with ExitStack() as stack:
            problems = _run(paths, target, name, resume, flags, stack)
    except KeyboardInterrupt:
        hint = ": add --resume to go on" if target and name in ("jsonl", "conllu") else ""
        click.echo(f"Interrupted{hint}", err=True)
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
        sys.exit(141)  # what a shell reports for SIGPIPE
    except OSError as error:
        raise click.ClickException(f"{error.filename or target or 'standard output'}: {error.strerror}") from error
    if problems:
        raise click.ClickException(f"{problems:,} of the inputs could not be parsed")


def _check(paths: list[str], target: Path | None, name: str, resume: bool, flags: dict[str, Any]) -> None:
    if resume and not (target and name in ("jsonl", "conllu")):
        raise click.UsageError("--resume needs --output, and JSON Lines or CoNLL-U as the format")
    if flags["text_field"] is not None and flags["input_format"] not in (None, "jsonl"):
        raise click.UsageError("--text-field is for JSON Lines input")
    for flag in LOCAL if flags["server"] else REMOTE[1:]:
        if click.get_current_context().get_parameter_source(flag) is ParameterSource.COMMANDLINE:
            reason = "is set on the gateway, not with" if flags["server"] else "needs"
            raise click.UsageError(f"--{flag.replace('_', '-')} {reason} --server")
    if target and target.is_file():
        inputs = [os.fstat(0) if path == "-" else os.stat(path) for path in paths]
        if any(os.path.samestat(target.stat(), other) for other in inputs):
            raise click.UsageError(f"--output would overwrite the input {target}")


def _run(
    paths: list[str], target: Path | None, name: str, resume: bool, flags: dict[str, Any], stack: ExitStack
) -> int:
    options = options_of(flags)
    parse_batch, splitter, threads = _remote(options, flags, stack) if flags["server"] else _local(options, flags)
    gc.freeze()  # what has been loaded need not be searched for cycles again and again
    batches = Reader(
        splitter=splitter,
        split=options.split,
        input_format=flags["input_format"] if flags["text_field"] is None else "jsonl",
        text_field="text" if flags["text_field"] is None else flags["text_field"],
        encoding=flags["encoding"],
    ).batches(paths)

    on_screen = target is None and sys.stdout.isatty()
    typed = "-" in paths and sys.stdin.isatty()
    total = sum(map(os.path.getsize, paths)) if "-" not in paths else None
    run = Run(parse_batch, progress=sys.stderr.isatty() and not (on_screen or typed), total_bytes=total or None)
    stack.callback(run.close)
    if typed:
        click.echo("Type Korean text. A blank line ends a sentence, and Ctrl-D ends the input.", err=True)

    chunks: Iterator[bytes]
    if name == "svg":
        from yeonri.formats import svg

        sentences = chain.from_iterable(stack.enter_context(closing(run.each(batches, run.sentences, threads))))
        chunks = map(str.encode, svg.render_many(sentences))
    else:
        write = partial(run.written, writer=writer(name, colour=on_screen and not os.environ.get("NO_COLOR")))

        def write_again(batch: Batch) -> bytes:
            data = write(batch)
            run.report(batch)
            return data

        if resume and target and target.exists():
            batches = unfinished(batches, target, name, write_again)
        chunks = stack.enter_context(closing(run.each(batches, write, threads)))

    first = next(chunks, b"")  # an old output file survives a run that cannot start
    file: BinaryIO = stack.enter_context(target.open("ab" if resume else "wb")) if target else sys.stdout.buffer
    for chunk in chain([first], chunks):
        file.write(chunk)
        file.flush()
    return run.problems


def _local(options: Options, flags: dict[str, Any]) -> tuple[Parse, Splitter, int]:
    parser = yeonri.load(
        flags["model"],
        **asdict(options),
        analyser=flags["analyser"],
        threads=flags["threads"],
        device=flags["device"] or "cpu",
        user_dictionary=flags["user_dictionary"],
    )
    return partial(parser.parse_batch, options=options), parser.pipeline.splitter, parser.threads


def _remote(options: Options, flags: dict[str, Any], stack: ExitStack) -> tuple[Parse, Splitter, int]:
    """Sentences are found here, so that a file of any size streams and a run can be resumed."""
    from yeonri_client import Client

    client = stack.enter_context(Client(flags["server"], **{key: flags[key] for key in REMOTE}))
    overrides = asdict(options)
    return (
        lambda spans: list(client.parse_spans(spans, **overrides)),
        Splitter(),
        flags["threads"] or SERVER_BATCHES,
    )
