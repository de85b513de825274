"""One run of `yeonri parse`: batches in, bytes out, and problems and progress on standard error."""

import sys
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

from yeonri.columns import Columns, Span
from yeonri.document import Sentence
from yeonri.formats.inputs import Batch
from yeonri.formats.outputs import Writer
from yeonri.model.threads import in_order
from yeonri.options import MAX_CHARACTERS
from yeonri.segmentation.sentences import LONGEST_LINE

T = TypeVar("T")
Parse = Callable[[list[Span]], list[Sentence]]


class Run:
    def __init__(self, parse: Parse, *, progress: bool, total_bytes: int | None) -> None:
        self.problems = 0
        self._parse = parse
        self._bar: Any = None
        if progress:
            from tqdm import tqdm

            self._bar = tqdm(total=total_bytes, unit="B", unit_scale=True, delay=0.5, dynamic_ncols=True)

    def sentences(self, batch: Batch) -> list[Sentence]:
        """Parse a batch, adding the sentences that were refused to its problems."""
        sentences = self._parse([item.span for item in batch.items]) if batch.items else []
        for row, sentence in enumerate(sentences):
            if sentence.error:
                sentences[row] = sentence = _reworded(sentence) if len(sentence.text) == LONGEST_LINE else sentence
                batch.problems.append(f"{batch.items[row].source.name}:{batch.items[row].line}: {sentence.error}")
        return sentences

    def written(self, batch: Batch, writer: Writer) -> bytes:
        return b"".join(map(writer, batch.items, self.sentences(batch), range(batch.first, sys.maxsize)))

    def report(self, batch: Batch) -> None:
        """Tell the user about a batch that is done."""
        self.problems += len(batch.problems)
        for problem in batch.problems:
            (self._bar.write if self._bar is not None else print)(f"error: {problem}", file=sys.stderr)
        if self._bar is not None and batch.bytes_read:
            self._bar.set_postfix_str(f"{batch.first + len(batch.items) - 1:,} sentences", refresh=False)
            self._bar.update(batch.bytes_read - self._bar.n)

    def each(self, batches: Iterator[Batch], work: Callable[[Batch], T], threads: int) -> Generator[T, None, None]:
        """The result for each batch, in order, as soon as it is ready."""
        for batch, result in in_order(lambda batch: (batch, work(batch)), batches, threads, read_apart=True):
            yield result
            self.report(batch)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _reworded(sentence: Sentence) -> Sentence:
    """The parser saw only the start of this line, so its count of the characters is too low."""
    error = (
        f"the sentence is over the limit of {MAX_CHARACTERS:,} characters; only its first {LONGEST_LINE:,} are shown"
    )
    return Sentence(sentence.text, sentence.start, Columns(sentence.scheme, errors={0: error}, word_counts=[0]), 0)
