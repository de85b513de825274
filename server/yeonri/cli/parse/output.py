"""Where results go. An old file survives a run that has no result, and no two runs write one file."""

import errno
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

from yeonri.document.printable import printable
from yeonri.errors import YeonriError

Mode = Literal["in place", "whole"]
"""A file grows in place, where it can be followed and resumed, or appears whole once its hidden draft is done."""


class OutputError(YeonriError):
    """Not an `OSError`, so that the libraries between a writer and its file pass it on as it is."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Output(io.RawIOBase):
    """A binary file, or standard output, that takes the blame for its own errors. See `opened`."""

    def __init__(self, file: BinaryIO, name: str, *, kept: int | None = None) -> None:
        self.file, self.name = file, name
        self.kept = kept
        """How much of the old content stays when the first result comes. None once that is settled."""
        self.complete = False
        """Set it to keep the output."""

    def write(self, data: Any) -> int:
        if len(data) and not self.file.closed:  # a writer that failed may write its ending when it is freed
            with blamed_on(self.name):
                self.cut()
                self.file.write(data)
                self.file.flush()
        return len(data)

    def cut(self) -> None:
        if self.kept is not None:
            self.file.truncate(self.kept)
            self.kept = None

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        """Standard output is not, since a shell may have opened it to append."""
        return self.file.closed or (self.file is not sys.stdout.buffer and self.file.seekable())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if not self.seekable():
            raise io.UnsupportedOperation("seek")
        return 0 if self.file.closed else self.file.seek(offset, whence)


@contextmanager
def blamed_on(name: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{printable(str(name))}: {error.strerror or error}", error.errno) from error


@contextmanager
def opened(target: Path | None, mode: Mode) -> Iterator[Output]:
    """Unless the output is marked `complete`, a draft is dropped, and a file that got no result is as it was."""
    if target is None:
        yield Output(sys.stdout.buffer, "standard output")
        return
    with blamed_on(target):
        existed, real = target.exists(), Path(os.path.realpath(target))
        if device := existed and not target.is_file():
            file: BinaryIO = target.open("wb")
        elif existed and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        else:
            file = _locked(draft_of(real) if mode == "whole" else real, append=mode == "in place")
    output = Output(file, str(target), kept=None if device else 0)
    settled = device
    try:
        yield output
        if output.complete and not device:
            with blamed_on(target):
                output.cut()
                if mode == "whole":
                    _replace(file, real)
            settled = True
    finally:
        with suppress(OSError):  # a write has failed already, and said so
            if not settled and (mode == "whole" or not (existed or os.fstat(file.fileno()).st_size)):
                _close_on_windows(file)
                (draft_of(real) if mode == "whole" else real).unlink()
        with suppress(OSError):
            file.close()


def draft_of(target: Path) -> Path:
    """Always the same, so that the next run takes over what a killed one left."""
    return target.with_name(f".{target.name}.part")


def _replace(draft: BinaryIO, target: Path) -> None:
    os.fsync(draft.fileno())
    if target.exists():
        with suppress(PermissionError):  # some mounted stores have no modes
            shutil.copymode(target, draft_of(target))
    _close_on_windows(draft)
    draft_of(target).replace(target)


def _close_on_windows(file: BinaryIO) -> None:
    """It cannot rename or remove an open file. Elsewhere the lock is held until that is done."""
    if sys.platform == "win32":
        file.close()


def _locked(path: Path, *, append: bool) -> BinaryIO:
    """A file that only this run writes, with its content untouched."""

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags & ~os.O_TRUNC | getattr(os, "O_NOFOLLOW", 0), 0o666)

    file = open(path, "ab" if append else "wb", opener=opener)  # noqa: SIM115
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            taken = not os.path.samestat(os.fstat(file.fileno()), path.stat())  # its holder has just renamed it
        except (BlockingIOError, FileNotFoundError):
            taken = True
        except OSError:  # a file system without locks
            taken = False
        if taken:
            file.close()
            raise OSError(errno.EBUSY, "another run is writing this file")
    return file
