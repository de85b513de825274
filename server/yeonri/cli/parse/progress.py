"""Problems and progress, on standard error."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple


class Report(NamedTuple):
    """What has happened since the last one."""

    bytes_read: int = 0
    sentences: int = 0
    problems: Sequence[str] = ()


class Progress:
    def __init__(self, *, shown: bool, total_bytes: int | None) -> None:
        self.problems = self.sentences = 0
        self.detail = ""
        """Shown beside the count of sentences."""
        self._bar: Any = None
        if shown:
            from tqdm import tqdm

            self._bar = tqdm(total=total_bytes, unit="B", unit_scale=True, delay=0.5, dynamic_ncols=True, smoothing=0.1)

    def update(self, report: Report) -> None:
        self.problems += len(report.problems)
        self.sentences += report.sentences
        for problem in report.problems:
            self.say(f"error: {problem}")
        if self._bar is not None:
            self._bar.set_postfix_str(f"{self.sentences:,} sentences{self.detail}", refresh=False)
            self._bar.update(report.bytes_read)

    def say(self, line: str) -> None:
        (self._bar.write if self._bar is not None else print)(line, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
