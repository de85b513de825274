"""Finding sentences, in a whole text or in one that arrives in chunks."""

import re
from collections.abc import Iterator
from itertools import pairwise

from yeonri.columns import Span
from yeonri.options import Split
from yeonri.segmentation.boundaries import BEHIND, Scanner, Stretch, Unsettled
from yeonri.segmentation.cutting import cuts, fits
from yeonri.segmentation.unmarked import unmarked_starts
from yeonri.text.normalise import VISIBLE, is_normal, normalise

LONGEST_LINE = 200_000
"""A stream keeps no more of a line than this. Such a line is refused in any case."""
_line = re.compile(r"[^\r\n]+")
_line_break = re.compile(r"[\r\n]")


class Splitter:
    """Safe to share between threads."""

    def split(self, text: str, mode: Split) -> Iterator[Span]:
        """The sentences of a text, in order, without the white space around them. None is blank."""
        if mode == "auto":
            return self.stream(mode).feed(text, last=True)
        lines = [(text, 0)] if mode == "none" else ((match[0], match.start()) for match in _line.finditer(text))
        return (span for line, start in lines if (span := _trimmed(line, start)))

    def stream(self, mode: Split) -> "SentenceStream | LineStream":
        """A splitter for one text that arrives in chunks. It holds a bounded amount of it."""
        return SentenceStream() if mode == "auto" else LineStream(whole=mode == "none")


class SentenceStream:
    def __init__(self) -> None:
        self._held = ""
        self._shift = 0
        """Where `_held` starts in the text."""
        self._next = 0
        """Where in `_held` to go on from. What lies before is kept for the rules to look back on."""

    def feed(self, chunk: str, *, last: bool = False) -> Iterator[Span]:
        """The sentences that this chunk settles. Read them all before feeding another."""
        text, shift, at = self._held + chunk, self._shift, self._next
        scanner = Scanner(text, complete=last)
        while visible := VISIBLE.search(text, at):
            at = visible.start()
            try:
                stretch = scanner.stretch(at)
            except Unsettled:
                break
            raw = text[at : stretch.end].rstrip()
            starts = self._starts(raw, at, stretch)
            if not starts:
                yield Span(raw, shift + at)
                at = stretch.end
                continue
            bounds = [0, *starts] if stretch.endless else [0, *starts, len(raw)]  # an endless one's last part goes on
            yield from filter(None, (_trimmed(raw[a:b], shift + at + a) for a, b in pairwise(bounds)))
            at += bounds[-1]
        else:
            at = len(text)
        dropped = max(at - BEHIND, 0)
        self._held, self._shift, self._next = text[dropped:], shift + dropped, at - dropped

    def _starts(self, raw: str, at: int, stretch: Stretch) -> list[int]:
        """Where further sentences start within a stretch."""
        if is_normal(unwrapped := raw.replace("\n", " ")):
            starts = unmarked_starts(unwrapped)
        else:
            normalised = normalise(raw)
            found = unmarked_starts(normalised.text)
            starts = [
                normalised.starts[start] for start in found if normalised.starts[start] >= normalised.ends[start - 1]
            ]
        if starts:
            starts = [start for start in starts if not any(a < at + start < b for a, b in stretch.quoted)]
        if fits(raw):
            return starts
        long = [(a, b) for a, b in pairwise([0, *starts, len(raw)]) if not fits(raw[a:b])]
        return sorted(starts + [a + cut for a, b in long for cut in cuts(raw[a:b])])


class LineStream:
    """Each line, or the `whole` text, as a sentence."""

    def __init__(self, *, whole: bool) -> None:
        self._whole = whole
        self._held = ""
        self._start = 0
        """Where `_held` starts in the text."""
        self._read = 0
        self._cut = False

    def feed(self, chunk: str, *, last: bool = False) -> Iterator[Span]:
        """The lines that this chunk completes. Read them all before feeding another."""
        lines = [chunk] if self._whole else _line_break.split(chunk)
        for number, line in enumerate(lines, 1):
            self._read += len(line)
            if not self._held:
                line = line[visible.start() :] if (visible := VISIBLE.search(line)) else ""
                self._start = self._read - len(line)
            room = LONGEST_LINE - len(self._held)
            self._held += line[:room]
            if len(line) > room and not line[room:].isspace():
                self._cut = True
            if number < len(lines) or last:
                if self._held:
                    yield Span(self._held if self._cut else self._held.rstrip(), self._start)
                self._held, self._cut = "", False
                self._read += 1


def _trimmed(text: str, start: int) -> Span | None:
    visible = VISIBLE.search(text)
    return Span(text[visible.start() :].rstrip(), start + visible.start()) if visible else None
