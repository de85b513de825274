"""The flags of `yeonri parse`, and the mistakes that can be found in them before anything is read."""

import errno
import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from yeonri.cli.flags import options_of, parsing_flags
from yeonri.cli.parse.files import InputFile, input_files, require_libraries
from yeonri.cli.parse.output import OutputError, opened
from yeonri.cli.parse.progress import Progress
from yeonri.cli.parse.settings import Settings, Target, engine_for
from yeonri.formats.arrow import ROWS, Rows, require
from yeonri.formats.names import COMPRESSIONS, INPUT_FORMATS, OUTPUT_FORMATS, PACKED, Kind, kind_of
from yeonri.formats.tables import TABLE_FORMATS
from yeonri.model import BUNDLED
from yeonri.options import Options

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
LOCAL = ("model", "device", "analyser", "user_dictionary")
REMOTE = ("api_key", "tls", "tls_ca", "tls_cert", "tls_key")
NEEDED_LAYERS = {
    "morphemes": ("morphemes",),
    "entities": ("entities",),
    "predicates": ("trees", "morphemes"),
    "noun_phrases": ("trees", "morphemes"),
}
UNUSED_LAYERS = {"morphemes": ("trees",), "entities": ("trees", "morphemes")}
"""These would change nothing in such rows, so they are not run. Entities do change morphemes: names stay whole."""


def _encoding(context: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is not an encoding, such as utf-8, cp949 or utf-16") from None
    return name


def _kind(context: click.Context, parameter: click.Parameter, given: str | None) -> Kind | None:
    if given is None:
        return None
    name, _, compression = given.partition(".")
    if name not in OUTPUT_FORMATS or compression not in ("", *COMPRESSIONS):
        raise click.BadParameter(f"{given!r} is not one of {', '.join(OUTPUT_FORMATS)}, or one such as jsonl.gz")
    return Kind(name, compression or None)


@click.command()
@click.argument("paths", nargs=-1, metavar="[FILE|FOLDER]...", type=click.Path(exists=True, allow_dash=True))
@click.option("-o", "--output", metavar="FILE|FOLDER/", help="Write to this file, or one shard for each input here.")
@click.option(
    "--format",
    "kind",
    callback=_kind,
    metavar=f"[{'|'.join(OUTPUT_FORMATS)}]",
    help="What to write, with .gz or .zst after it to compress.  [default: by the suffix of --output, or else tree]",
)
@click.option(
    "--rows",
    type=click.Choice(ROWS),
    help="What a row of a table or JSON Lines is.  [default: documents in Parquet, or else sentences]",
)
@click.option("--resume", is_flag=True, help="Go on with an interrupted run into a JSON Lines or CoNLL-U file.")
@parsing_flags()
@click.option(
    "--input-format",
    type=click.Choice(INPUT_FORMATS),
    help="What to read.  [default: by each file's suffix, or else text]",
)
@click.option("--text-field", metavar="NAME", help="The column or JSON field to parse.  [default: text]")
@click.option("--encoding", default="utf-8", callback=_encoding, metavar="NAME", help="The input's, such as cp949.")
@click.option(
    "--threads", type=click.IntRange(1, 256), metavar="N", help="Cores to use.  [default: up to 4, or all for shards]"
)
@click.option(
    "--processes",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Shards to make at once.  [default: one for each core]",
)
@click.option("--model", metavar="DIR", help="A model folder.  [default: the bundled model]")
@click.option("--device", metavar="cpu|cuda", help="Where the encoder runs.  [default: cpu]")
@click.option("--user-dictionary", type=FILE, help="Your own words: a form, a tab and a tag on each line.")
@click.option("--server", metavar="HOST:PORT", help="Parse on a gateway.")
@click.option("--api-key", envvar="YEONRI_API_KEY", show_envvar=True, metavar="KEY", help="The gateway's key.")
@click.option("--tls", is_flag=True, help="Use TLS to the gateway. The next three flags imply it.")
@click.option("--tls-ca", type=FILE, help="The authority that signed the gateway's certificate.")
@click.option("--tls-cert", type=FILE, help="A client certificate to show the gateway.")
@click.option("--tls-key", type=FILE, help="That certificate's private key.")
def parse(paths: tuple[str, ...], output: str | None, kind: Kind | None, rows: Rows | None, **flags: Any) -> None:
    """Parse text, JSON Lines, CoNLL-U, CSV, Excel or Parquet: files, folders or standard input.

    A bad record or an overlong line is reported and the run goes on, ending with status 1.
    """
    settings = _settings(flags, rows)
    path = None if output in (None, "-") else Path(output or "")
    files = input_files(list(paths or "-"), flags["input_format"], records=flags["text_field"] is not None, output=path)
    hint = ""
    try:
        if path and _is_folder(output or "", paths):
            hint = ": repeat the command to go on"
            problems = _to_folder(files, paths, path, kind, rows, settings, flags["processes"])
        else:
            target = _target(path, _kind_of_file(path, kind, rows), rows)
            hint = ": add --resume to go on" if target.resumable else ""
            problems = _to_file(files, target, settings, flags)
    except KeyboardInterrupt:
        click.echo(f"Interrupted{hint}", err=True)
        sys.exit(128 + signal.SIGINT)
    except OutputError as error:
        if path is None:
            with suppress(OSError):  # or the flush at exit would fail too
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.code == errno.EPIPE:
            sys.exit(141)  # what a shell reports for SIGPIPE
        raise
    if problems:
        raise click.ClickException(f"not everything was parsed: see the {'errors' if problems > 1 else 'error'} above")


def _to_file(files: list[InputFile], target: Target, settings: Settings, flags: dict[str, Any]) -> int:
    if flags["resume"] and not target.resumable:
        raise click.UsageError(
            "--resume needs --output, with sentences in uncompressed JSON Lines or CoNLL-U. "
            "For other formats, write a folder of shards, which a repeated command completes"
        )
    if flags["processes"]:
        raise click.UsageError("--processes is for a folder of shards: end --output with a /")
    on_screen = target.path is None and sys.stdout.isatty()
    if on_screen and (target.kind.compression or target.kind.format in PACKED):
        raise click.UsageError(f"a terminal cannot show {target.kind.suffix}: name a file with --output")
    _spare_inputs(files, [target], settings)

    from yeonri.cli.parse.running import Run

    typed = any(file.path == "-" for file in files) and sys.stdin.isatty()
    sizes = [file.size for file in files]
    total = None if None in sizes else sum(filter(None, sizes))
    in_place = target.by_sentence and target.kind in (Kind("jsonl"), Kind("conllu"), Kind("tree"))
    with (
        opened(target.path, "in place" if in_place else "whole") as output,
        engine_for(settings) as engine,
        closing(Progress(shown=sys.stderr.isatty() and not (on_screen or typed), total_bytes=total)) as progress,
    ):
        if typed:
            click.echo("Type Korean text. A blank line ends a sentence, and Ctrl-D ends the input.", err=True)
        colour = on_screen and not os.environ.get("NO_COLOR")
        Run(settings, engine, progress.update).convert(files, target, output, resume=flags["resume"], colour=colour)
    return progress.problems


def _to_folder(
    files: list[InputFile],
    paths: tuple[str, ...],
    folder: Path,
    kind: Kind | None,
    rows: Rows | None,
    settings: Settings,
    processes: int | None,
) -> int:
    from yeonri.cli.parse.shards import make_shards, targets_in

    if any(file.path not in paths and Path(file.path).resolve().is_relative_to(folder.resolve()) for file in files):
        raise click.UsageError(f"the output folder {folder} holds inputs: choose another")
    targets = targets_in(folder, files, kind, partial(_target, rows=rows))
    _spare_inputs(files, targets, settings)
    return make_shards(files, targets, folder, settings, processes)


def _settings(flags: dict[str, Any], rows: Rows | None) -> Settings:
    if flags["text_field"] is not None and flags["input_format"] in ("text", "conllu"):
        raise click.UsageError("--text-field is for JSON Lines and tables")
    for flag in LOCAL if flags["server"] else REMOTE[1:]:
        if click.get_current_context().get_parameter_source(flag) is ParameterSource.COMMANDLINE:
            reason = "is set on the gateway, not with" if flags["server"] else "needs"
            raise click.UsageError(f"--{flag.replace('_', '-')} {reason} --server")
    return Settings(
        options=_for_rows(options_of(flags), rows),
        text_field="text" if flags["text_field"] is None else flags["text_field"],
        connection={name: flags[name] for name in REMOTE},
        **{name: flags[name] for name in (*LOCAL, "encoding", "threads", "server")},
    )


def _for_rows(options: Options, rows: Rows | None) -> Options:
    for layer in NEEDED_LAYERS.get(rows or "", ()):
        if not getattr(options, layer):
            raise click.UsageError(f"--rows {rows} needs {layer}: leave out --no-{layer}")
    switches: dict[str, Any] = dict.fromkeys(UNUSED_LAYERS.get(rows or "", ()), False)
    return replace(options, **switches)


def _is_folder(output: str, paths: tuple[str, ...]) -> bool:
    """If it is one, or ends like one, or is a new name without a suffix for the results of a folder."""
    if os.path.isdir(output) or output.endswith(("/", os.sep)):
        return True
    return not os.path.lexists(output) and kind_of(output) == Kind(None) and any(map(os.path.isdir, paths))


def _kind_of_file(path: Path | None, given: Kind | None, rows: Rows | None) -> Kind:
    named, compression = kind_of(path.name) if path else Kind(None)
    if given:
        return Kind(given.format, given.compression or compression)
    if named in OUTPUT_FORMATS:
        return Kind(named, compression)
    if named == "json":
        raise click.UsageError(f"{path}: results are JSON Lines, not one JSON value. Use .jsonl, or --format jsonl")
    if named not in (None, "text"):
        formats = ", ".join(OUTPUT_FORMATS)
        raise click.UsageError(f"{path}: .{named} files are not written. Choose a suffix or --format from {formats}")
    return Kind("jsonl" if rows else "tree", compression)


def _target(path: Path | None, kind: Kind, rows: Rows | None) -> Target:
    if kind.compression and kind.format in PACKED:
        raise click.UsageError(f".{kind.format} files are compressed already: leave out the .{kind.compression}")
    if rows not in (None, "sentences") and kind.format not in ("jsonl", *TABLE_FORMATS):
        raise click.UsageError(f"--rows is for JSON Lines and tables, not {kind.format}: choose one with --format")
    require_libraries(kind, writing=True)
    if rows not in (None, "documents", "sentences"):
        require("pyarrow")
    return Target(path, kind, rows or ("documents" if kind.format == "parquet" else "sentences"))


def _spare_inputs(files: list[InputFile], targets: list[Target], settings: Settings) -> None:
    """No file that the run reads is written, by whatever link or redirection."""
    read = {(status.st_dev, status.st_ino): name for name, status in _read_files(files, settings)}
    for target in targets:
        try:
            status = target.path.stat() if target.path else os.fstat(sys.stdout.fileno())
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode) and (name := read.get((status.st_dev, status.st_ino))):
            raise click.UsageError(f"the output would overwrite {name}, which this command reads")


def _read_files(files: list[InputFile], settings: Settings) -> Iterator[tuple[str, os.stat_result]]:
    for file in files:
        with suppress(OSError):
            yield file.name, file.status()
    for path in (settings.user_dictionary, *settings.connection.values(), *Path(settings.model or BUNDLED).glob("*")):
        if isinstance(path, Path) and path.exists():
            yield str(path), path.stat()
