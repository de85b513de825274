"""Compressed streams. Closing one leaves the file under it open."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from yeonri.errors import InputError


@contextmanager
def decompressed(file: Any, compression: str | None) -> Iterator[Any]:
    """What a binary file holds. Reading it raises `InputError` where the data is damaged or cut short."""
    if compression is None:
        yield file
        return
    with _open(file, compression, "rb") as stream:
        yield _Checked(stream, compression)


@contextmanager
def compressed(file: Any, compression: str | None) -> Iterator[Any]:
    if compression is None:
        yield file
        return
    with _open(file, compression, "wb") as stream:
        yield stream


def _open(file: Any, compression: str, mode: str) -> Any:
    """Levels are low, so that compressing takes a small part of the time that parsing does."""
    writing = mode == "wb"
    if compression == "gz":
        import gzip

        return gzip.GzipFile("", mode, 3, file, mtime=0)
    if compression == "bz2":
        import bz2

        return bz2.open(file, mode)
    if compression == "xz":
        import lzma

        return lzma.open(file, mode, preset=0 if writing else None)
    import pyarrow as pa

    kept_open = pa.PythonFile(_KeptOpen(file), mode[0])
    return (pa.CompressedOutputStream if writing else pa.CompressedInputStream)(kept_open, "zstd")


class _KeptOpen:
    """Arrow closes the file that it is given."""

    closed = False

    def __init__(self, file: Any) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def close(self) -> None:
        self.closed = True


class _Checked(io.RawIOBase):
    def __init__(self, stream: Any, compression: str) -> None:
        self._read = stream.read if compression == "zst" else stream.read1  # which loses nothing before the damage
        self._compression = compression

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._read(len(buffer))
        except Exception as error:  # each library has its own
            if getattr(error, "errno", None):
                raise
            raise InputError(f"this .{self._compression} file is damaged or cut short ({error})") from None
        buffer[: len(data)] = data
        return len(data)
