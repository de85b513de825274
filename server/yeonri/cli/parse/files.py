"""From the paths on the command line to the files that are read, and the format of each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from yeonri.document.printable import printable
from yeonri.formats.arrow import require
from yeonri.formats.names import INPUT_FORMATS, Kind, kind_of
from yeonri.formats.tables import TABLE_FORMATS

STAMPS = ".yeonri"
"""In a folder of shards: what each was made from."""


class InputFile(NamedTuple):
    path: str
    """`-` is standard input."""
    name: str
    """For messages and results."""
    kind: Kind
    inner: str
    """Its path below the folder that was given, or else its own name."""
    guessed: bool = False
    """Whether its format was not given, so that its first bytes deserve a look."""

    def status(self) -> os.stat_result:
        return os.fstat(0) if self.path == "-" else os.stat(self.path)

    @property
    def is_pipe(self) -> bool:
        """Such a file can be read only once, and may keep its reader waiting."""
        return self.path == "-" or (os.path.exists(self.path) and not os.path.isfile(self.path))

    @property
    def size(self) -> int | None:
        return os.path.getsize(self.path) if self.path != "-" and os.path.isfile(self.path) else None


def input_files(paths: list[str], given_format: str | None, *, records: bool, output: Path | None) -> list[InputFile]:
    """A folder stands for the files below it. With `records`, what would be read as text is JSON Lines."""
    files = []
    for path in paths:
        if path == "-" or not os.path.isdir(path):
            files.append(_input_file(path, os.path.basename(path), given_format, records))
            continue
        below = list(_below(path, output))
        wanted = [file for file in below if given_format or kind_of(file).format in INPUT_FORMATS]
        if not wanted:
            advice = "; if their suffixes do not tell their format, name it with --input-format" * bool(below)
            raise click.UsageError(f"the folder {printable(path)} has no files to parse{advice}")
        if others := sorted(file for file in {*below} - {*wanted} if not os.path.basename(file).startswith("_")):
            more = f" and {len(others) - 1:,} more" if others[1:] else ""
            click.echo(f"note: left out {printable(others[0])}{more}, having no suffix that is read", err=True)
        files += [_input_file(file, os.path.relpath(file, path), given_format, records) for file in wanted]
    return files


def require_libraries(kind: Kind, *, writing: bool = False) -> None:
    if kind.format in TABLE_FORMATS or kind.compression == "zst":
        require("pyarrow")
    if kind.format == "xlsx":
        require("xlsxwriter" if writing else "openpyxl")


def _input_file(path: str, inner: str, given_format: str | None, records: bool) -> InputFile:
    name = "<stdin>" if path == "-" else printable(path)
    named, compression = kind_of(path)
    if not given_format and named and named not in INPUT_FORMATS:
        raise click.UsageError(
            f"{name}: .{named} files are not read. Save it as one of {', '.join(INPUT_FORMATS)}, "
            "or if it is one already, say which with --input-format"
        )
    chosen = given_format or ("jsonl" if records and named in (None, "text", "conllu") else named or "text")
    require_libraries(Kind(chosen, compression))
    return InputFile(path, name, Kind(chosen, compression), inner, guessed=not given_format)


def _below(top: str, output: Path | None) -> Iterator[str]:
    """In order of name, without hidden files, Excel's lock files, and the shards of an earlier run into `output`."""

    def fail(error: OSError) -> None:
        raise error

    seen = {os.path.realpath(output)} if output and (output / STAMPS).is_dir() else set()
    for folder, folders, names in os.walk(top, onerror=fail, followlinks=True):
        if folder != top and os.path.realpath(folder) in seen:
            folders.clear()
            continue
        seen.add(os.path.realpath(folder))
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (os.path.join(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))
