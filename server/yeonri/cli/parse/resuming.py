"""Going on with an interrupted run. The output file itself says how far it got."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from yeonri.cli.parse.reading import Batch
from yeonri.columns import Span
from yeonri.errors import InputError
from yeonri.formats.outputs import written_from
from yeonri.options import MAX_WORDS
from yeonri.segmentation.limits import refusal

CHECK_EVERY = 200
_confidence = re.compile(rb'(?:(?<="confidence":)|(?<=Confidence=))[-+.e0-9]+')  # its last digit varies by machine


def unfinished(
    batches: Iterator[Batch], path: Path, name: str, write: Callable[[Batch], bytes], report: Callable[[Batch], None]
) -> tuple[int, Iterator[Batch]]:
    """How many bytes of the file stay, and the batches less the sentences that those hold.

    Every record is compared with the input. The first, the last and some between are also parsed again, to find a
    change of model or options. What follows the last must be the start of the record that is due. `write` parses a
    batch, and `report` is told of those that are skipped.
    """
    closing = b"\n\n" if name == "conllu" else b"\n"
    records = _records(path, closing)
    record, following = next(records)  # one that nothing follows is unfinished, or empty
    kept = count = 0
    for batch in batches:
        for done, item in enumerate(batch.items):
            number = batch.first + done
            if following is None and not _tail(record, kept):
                return kept, chain([_rest(batch, done)], batches)
            sampled = not count or number % CHECK_EVERY == 0 or not (following or b"").endswith(closing)
            if sampled or _may_be_refused(item.span) or not written_from(name, record, item, number):
                again = Batch(number, [item])
                if expected := _steady(write(again)):
                    if following is None and expected.startswith(_steady(_tail(record, kept))):
                        return kept, chain([_rest(batch, done)], batches)
                    if expected != _steady(record):
                        raise _mismatch(path, count, f"is not what {item.source.name} gives")
                batch.problems += again.problems
                if not expected:  # CoNLL-U has no record of a blank or refused sentence
                    continue
            kept, count = kept + len(record), count + 1
            record, following = next(records)
        report(batch)
    if following is not None or _tail(record, kept):
        raise _mismatch(path, count, "lies beyond the end of the input")
    return kept, iter(())


def _tail(data: bytes, kept: int) -> bytes:
    """A power cut can leave zeros after what was written."""
    return data.rstrip(b"\0") if kept else data


def _steady(data: bytes) -> bytes:
    return _confidence.sub(b"", data)


def _rest(batch: Batch, done: int) -> Batch:
    return replace(batch, first=batch.first + done, items=batch.items[done:])


def _mismatch(path: Path, count: int, reason: str) -> InputError:
    return InputError(
        f"{path} was not written from this input with these options, so it cannot be resumed: "
        f"its record {count + 1:,} {reason}"
    )


def _may_be_refused(span: Span) -> bool:
    if span.words is None:
        return len(span.text) > MAX_WORDS
    return refusal(span, split_punctuation=True) is not None


def _records(path: Path, closing: bytes) -> Iterator[tuple[bytes, bytes | None]]:
    """Each whole record of a file and then the rest of it, each with the one that follows."""
    previous, lines = None, []
    with path.open("rb") as file:
        for line in file:
            lines.append(line)
            if b"".join(lines[-2:]).endswith(closing):
                record, lines = b"".join(lines), []
                if previous is not None:
                    yield previous, record
                previous = record
    if previous is not None:
        yield previous, b"".join(lines)
    yield b"".join(lines), None
