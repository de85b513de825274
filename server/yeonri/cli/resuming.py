"""Going on with an interrupted run. The output file itself says how far it got."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from yeonri.columns import Span
from yeonri.errors import InputError
from yeonri.formats.inputs import Batch
from yeonri.options import MAX_WORDS

CHECK_EVERY = 200
_confidence = re.compile(rb'"confidence":[-+.e0-9]+')  # its last digit may differ on another machine


def unfinished(batches: Iterator[Batch], path: Path, name: str, write: Callable[[Batch], bytes]) -> Iterator[Batch]:
    """The batches less the sentences that the file already holds, once any half-written one has been cut from it.

    The first and last of those sentences, and some between, are parsed again: if they come out differently, the
    input or the options have changed, and the file is left alone. `write` parses a batch and reports its problems.
    """
    mismatch = InputError(f"{path} was not written from this input with these options, so it cannot be resumed")
    records = pairwise(chain(_records(path, b"\n" if name == "conllu" else None), [None]))
    waiting, kept = next(records, None), 0
    for batch in batches:
        done = 0
        while waiting and done < len(batch.items):
            (record, following), item, number = waiting, batch.items[done], batch.first + done
            done += 1
            # One that may have been refused is always parsed again: CoNLL-U has no record of it.
            if not kept or not following or number % CHECK_EVERY == 0 or _may_be_refused(item.span):
                if not (again := write(Batch(number, [item]))):
                    continue
                if _confidence.sub(b"", again) != _confidence.sub(b"", record or b""):
                    raise mismatch
            kept += len(record or b"")
            waiting = next(records, None)
        if waiting:
            yield replace(batch, items=[])
            continue
        with path.open("rb") as file:
            file.seek(kept)
            if file.read(1) not in (b"", b"#" if name == "conllu" else b"{", b"\0"):
                raise mismatch
        os.truncate(path, kept)
        yield replace(batch, first=batch.first + done, items=batch.items[done:])
        yield from batches
    if waiting:
        raise mismatch


def _may_be_refused(span: Span) -> bool:
    if span.words is None:
        return len(span.text) > MAX_WORDS
    from yeonri.segmentation.limits import refusal

    return refusal(span, split_punctuation=True) is not None


def _records(path: Path, closing_line: bytes | None) -> Iterator[bytes]:
    """The whole records of a file: its lines, or its runs of lines up to a closing one."""
    lines: list[bytes] = []
    with path.open("rb") as file:
        for line in file:
            lines.append(line)
            if line == closing_line or (closing_line is None and line.endswith(b"\n")):
                yield b"".join(lines)
                lines = []
