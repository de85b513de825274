"""Timing the stages of one batch, for the metrics and for the trace of each request in it."""

import time
from collections.abc import Sequence
from typing import Self

from yeonri.gateway import metrics
from yeonri.gateway.tracing import Span


class Stages:
    """`with stages("encode"):` times one of `metrics.STAGES`."""

    def __init__(self, requests: Sequence[Span], sentences: int) -> None:
        self._requests = [span for span in requests if span.recorded] or requests[:1]
        self._sentences = sentences
        self._spans: list[Span] = []

    def __call__(self, stage: str, started: float | None = None) -> Self:
        self._stage, self._started = stage, started or time.monotonic()
        if self._requests:
            self._spans = [span.child(stage, self._started, batch_sentences=self._sentences) for span in self._requests]
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: type | None, *_: object) -> None:
        metrics.STAGE_SECONDS_BY[self._stage].observe(time.monotonic() - self._started)
        for span in self._spans:
            span.end(failed=error_type is not None)

    def past(self, stage: str, started: float) -> None:
        """A stage that has just ended."""
        self(stage, started).__exit__(None)

    def headers(self) -> dict[str, str] | None:
        """For Triton, whose spans can join only one trace: that of the batch's first request to be sampled."""
        return self._spans[0].headers() if self._spans else None
