"""Input files to one output: batches are read, parsed on a few threads, and written in order."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

from yeonri.cli.parse.files import InputFile
from yeonri.cli.parse.output import Output
from yeonri.cli.parse.progress import Report
from yeonri.cli.parse.reading import Batch, Reader
from yeonri.cli.parse.resuming import unfinished
from yeonri.cli.parse.settings import Engine, Settings, Target
from yeonri.columns import Columns
from yeonri.document import Document, Sentence
from yeonri.formats import outputs
from yeonri.formats.compression import compressed
from yeonri.formats.tables import TABLE_FORMATS
from yeonri.model.threads import in_order
from yeonri.options import MAX_CHARACTERS
from yeonri.segmentation.sentences import LONGEST_LINE

T = TypeVar("T")
BLANK = Sentence("", 0, Columns("", word_counts=[0]), 0)


class _Abandoned(Exception):
    pass


class Run:
    def __init__(
        self, settings: Settings, engine: Engine, tell: Callable[[Report], None], *, stop_at_damage: bool = False
    ) -> None:
        """With `stop_at_damage`, a file that cannot be read to its end gives no output."""
        self.problems = self._results = 0
        self._settings, self._engine, self._tell, self._stop_at_damage = settings, engine, tell, stop_at_damage

    def convert(
        self, files: list[InputFile], target: Target, output: Output, *, resume: bool = False, colour: bool = False
    ) -> None:
        """Marks the output complete, unless there were problems and nothing else."""
        reader = Reader(self._settings, self._engine.splitter, target)
        with suppress(_Abandoned):
            with closing(reader), compressed(output, target.kind.compression) as stream:
                if target.kind.format in TABLE_FORMATS:
                    self._table(reader, files, target, stream)
                    chunks: Iterable[bytes] = ()
                elif target.kind.format == "svg":
                    chunks = self._picture(reader.batches(files))
                elif target.by_sentence:
                    chunks = self._sentence_lines(reader.batches(files), target, output if resume else None, colour)
                else:
                    chunks = self._row_lines(reader.batches(files), target)
                for chunk in chunks:
                    stream.write(chunk)
            output.complete = bool(self._results or not self.problems)

    def _sentence_lines(
        self, batches: Iterator[Batch], target: Target, resumed: Output | None, colour: bool
    ) -> Iterator[bytes]:
        name = target.kind.format or ""
        write = partial(self._written, writer=outputs.writer(name, colour=colour))
        if resumed and target.path and resumed.kept is not None:
            resumed.kept, batches = unfinished(batches, target.path, name, write, self._report)
        return (data for _, data in self._each(batches, write))

    def _picture(self, batches: Iterator[Batch]) -> Iterator[bytes]:
        from yeonri.formats import svg

        sentences = (sentence for _, parsed in self._each(batches, self._sentences) for sentence in parsed)
        return map(str.encode, svg.render_many(sentence for sentence in sentences if sentence is not BLANK))

    def _row_lines(self, batches: Iterator[Batch], target: Target) -> Iterator[bytes]:
        return (outputs.rows(records, target.rows, self._settings.text_field) for records in self._records(batches))

    def _table(self, reader: Reader, files: list[InputFile], target: Target, stream: Any) -> None:
        from yeonri.cli.parse.tabulating import Layout, tabulate

        files = [reader.rereadable(file) for file in files]
        layout = Layout(files, reader, self._settings.text_field)
        tabulate(self._records(reader.batches(files)), layout, target, stream)

    def _records(self, batches: Iterator[Batch]) -> Iterator[list[outputs.Parsed]]:
        """The records that each batch completes."""
        held: list[Sentence] = []
        for batch, sentences in self._each(batches, self._sentences):
            records = []
            for item, sentence in zip(batch.items, sentences, strict=True):
                if sentence is not BLANK:
                    held.append(sentence)
                if item.last:
                    records.append((item.source, Document(item.source.text, tuple(held))))
                    held.clear()
            if records:
                yield records

    def _sentences(self, batch: Batch) -> list[Sentence]:
        """Parse a batch, adding the sentences that were refused to its problems."""
        spans = [item.span for item in batch.items if item.span.text or item.span.words is not None]
        sentences = self._engine.parse(spans) if spans else []
        if len(spans) < len(batch.items):
            parsed = iter(sentences)
            sentences = [next(parsed) if span.text or span.words is not None else BLANK for span, *_ in batch.items]
        for row, sentence in enumerate(sentences):
            if sentence.error:
                sentences[row] = sentence = _reworded(sentence) if len(sentence.text) == LONGEST_LINE else sentence
                batch.problems.append(f"{batch.items[row].source.name}:{batch.items[row].line}: {sentence.error}")
                batch.refused += 1
        return sentences

    def _written(self, batch: Batch, writer: outputs.Writer) -> bytes:
        return b"".join(map(writer, batch.items, self._sentences(batch), range(batch.first, sys.maxsize)))

    def _each(self, batches: Iterator[Batch], work: Callable[[Batch], T]) -> Generator[tuple[Batch, T], None, None]:
        """Each batch with its result, in order, as soon as it is ready."""
        for done in in_order(lambda batch: (batch, work(batch)), batches, self._engine.threads, read_apart=True):
            yield done
            self._report(done[0])

    def _report(self, batch: Batch) -> None:
        self.problems += len(batch.problems)
        self._results += len(batch.items) - batch.refused
        self._tell(Report(batch.bytes_read, len(batch.items), batch.problems))
        if batch.damaged and self._stop_at_damage:
            raise _Abandoned


def _reworded(sentence: Sentence) -> Sentence:
    """The parser saw only the start of this line, so its count of the characters is too low."""
    error = (
        f"the sentence is over the limit of {MAX_CHARACTERS:,} characters; only its first {LONGEST_LINE:,} are shown"
    )
    return Sentence(sentence.text, sentence.start, Columns(sentence.scheme, errors={0: error}, word_counts=[0]), 0)
