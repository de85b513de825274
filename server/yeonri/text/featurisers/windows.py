"""A pretrained encoder's subwords, in windows that overlap by half where a sentence does not fit in one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from yeonri.model.ragged import Array, offsets_of
from yeonri.text.featurisers.layout import WINDOWED

TOKENIZER = "tokenizer.json"


class Windower:
    def __init__(self, folder: Path, window: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a user's "[SEP]" is text
        probe = self._tokenizer.encode("0 가")
        inside = [at for at, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._before, self._after = probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]
        self._room = max(window - len(self._before) - len(self._after), 2)

    def lay_out(self, texts: Sequence[str], places: Sequence[Array]) -> tuple[dict[str, tuple[Array, Array]], Array]:
        """The tables `subwords` and `windows` with their offsets, and the steps between the rows that are read.

        The root reads its sentence's first row. Each of a text's `places` reads the last subword that starts on or
        before it, in the window where that has the most context.
        """
        stride, frame = self._room // 2, len(self._before) + len(self._after)
        tokens: list[int] = []
        lengths: list[int] = []
        window_counts: list[int] = []
        read = [np.empty(0, np.int64)]
        for text, characters in zip(texts, places, strict=False):
            encoding = self._tokenizer.encode(text, add_special_tokens=False)
            ids = encoding.ids or [0]  # a tokenizer may drop every character
            starts = np.array([start for start, _ in encoding.offsets], np.int64)
            count = max(-(-(len(ids) - self._room) // stride), 0) + 1
            subword = (starts.searchsorted(characters, "right") - 1).clip(min=0)
            window = ((subword - (self._room - stride) // 2) // stride).clip(0, count - 1)
            rows = window * (self._room + frame) + len(self._before) + subword - window * stride
            read.append(len(tokens) + np.append(0, rows))
            for first in range(0, count * stride, stride):
                framed = self._before + ids[first : first + self._room] + self._after
                tokens += framed
                lengths.append(len(framed))
            window_counts.append(count)

        window_offsets, window_rows = offsets_of(window_counts), offsets_of(lengths)
        subwords = np.zeros((len(tokens), 2), np.int32)
        subwords[:, WINDOWED.token], subwords[window_rows[:-1], WINDOWED.starts_window] = tokens, 1
        tables = {
            "subwords": (subwords, window_rows[window_offsets]),
            "windows": (np.array(lengths, np.int32)[:, None], window_offsets),
        }
        return tables, np.diff(np.concatenate(read), append=len(tokens))
