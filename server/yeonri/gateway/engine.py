"""The pipeline with its encoder, in this process or in Triton: loading, warming up, and running one batch."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from yeonri.columns import Columns, Span
from yeonri.encoders import open_encoder, output_offsets
from yeonri.encoders.onnx import WIDTHS
from yeonri.gateway import metrics
from yeonri.gateway.config import Config
from yeonri.gateway.failures import Failure
from yeonri.model import Manifest, Model
from yeonri.model.ragged import Ragged
from yeonri.options import DECODERS, MAX_WORDS, Options
from yeonri.pipeline import Pipeline

WARM_UP = (
    "연리지는 뿌리가 다른 두 나무가 하나로 자란 것이다. 어제 서울에서 봤어요 정말 신기했어요. 가격이싸고품질이좋아요"
)
_SLOTS = [0, *(next(width for width in WIDTHS if width > words) for words in range(1, MAX_WORDS + 1))]
"""For each number of words, the width of the bucket that holds them and the root."""


def load_pipeline(config: Config) -> Pipeline:
    """Everything that workers share: the model, Kiwi and the compiled code. It starts no thread, so we may fork."""
    pipeline = Pipeline(Model.open(config.model), analyser=config.analyser, user_dictionary=config.user_dictionary)
    _warm_up(pipeline, config, lambda features: _blank_scores(pipeline.model.manifest, features))
    return pipeline


def _warm_up(pipeline: Pipeline, config: Config, encode: Callable[[Ragged], Ragged]) -> None:
    spans = list(pipeline.splitter.split(WARM_UP, "auto"))
    defaults = Options(morphemes=not config.no_morphemes)
    for scheme, decoder, batch in product(pipeline.model.manifest.schemes, DECODERS, (spans[:1], spans)):
        prepared = pipeline.prepare(batch, replace(defaults, scheme=scheme.name, decoder=decoder))
        pipeline.decode(prepared, [*map(encode, prepared.batches)])


def _blank_scores(manifest: Manifest, features: Ragged) -> Ragged:
    """Enough to compile the decoders, with no need for a GPU or a Triton that is up."""
    offsets = output_offsets(manifest, features)
    tables = {name: np.zeros((offsets[name][-1], out.columns), out.dtype) for name, out in manifest.outputs.items()}
    return Ragged(tables, offsets)


class Engine:
    """Runs batches with an encoder in this process. `run` is called from several threads."""

    def __init__(self, pipeline: Pipeline, config: Config) -> None:
        self.pipeline = pipeline
        self._config = config

    @property
    def ready(self) -> bool:
        return True

    async def start(self) -> None:
        self._encoder = open_encoder(self.pipeline.model, self._config.device)
        _warm_up(self.pipeline, self._config, lambda features: self._encoder.encode([features])[0])

    async def close(self) -> None:
        pass

    def encode(self, features: Ragged, deadline: float) -> Ragged:
        return self._encoder.encode([features])[0]

    def run(self, spans: list[Span], options: Options, deadline: float) -> Columns:
        started = time.monotonic()
        prepared = self.pipeline.prepare(spans, options)
        encoding = time.monotonic()
        scores = [self.encode(features, deadline) for features in prepared.batches]
        decoding = time.monotonic()
        columns = self.pipeline.decode(prepared, scores)
        metrics.STAGE_SECONDS_BY["decode"].observe(time.monotonic() - decoding)
        metrics.STAGE_SECONDS_BY["encode"].observe(decoding - encoding)
        metrics.STAGE_SECONDS_BY["prepare"].observe(encoding - started)
        _count(columns)
        return columns


class TritonEngine(Engine):
    """A batch's thread waits while the event loop talks to Triton."""

    @property
    def ready(self) -> bool:
        return self._triton.ready

    async def start(self) -> None:
        from yeonri.encoders.triton.encoder import TritonEncoder, TritonTls

        config = self._config
        files = config.triton_tls_ca, config.triton_tls_cert, config.triton_tls_key
        self._loop = asyncio.get_running_loop()
        self._triton = TritonEncoder(
            self.pipeline.model,
            config.triton,
            tls=TritonTls(*files) if config.triton_tls or any(files) else None,
            on_error=lambda kind: metrics.TRITON_ERRORS.labels(kind).inc(),
        )
        await self._triton.start()

    async def close(self) -> None:
        await self._triton.close()

    def encode(self, features: Ragged, deadline: float) -> Ragged:
        from yeonri.encoders.triton.encoder import TritonUnavailable

        call = self._triton.encode(features, min(deadline, time.monotonic() + self._config.triton_timeout))
        try:
            return asyncio.run_coroutine_threadsafe(call, self._loop).result()
        except TritonUnavailable as error:
            raise Failure("unavailable", str(error)) from None


def _count(columns: Columns) -> None:
    if columns.errors:
        metrics.REFUSED.inc(len(columns.errors))
    if not (parsed := len(columns.word_counts) - len(columns.errors)):
        return
    metrics.PARSED.inc(parsed)
    metrics.BATCH_SENTENCES.observe(parsed)
    slots = sum(_SLOTS[words] for words in columns.word_counts)
    metrics.BATCH_PADDING.observe(1 - (len(columns.word_starts) + parsed) / slots)
    if columns.agreed:
        converged, agreed = columns.converged.count(True), columns.agreed.count(True)
        metrics.DUAL_ROUNDS.inc(sum(columns.rounds))
        metrics.CONVERGED.inc(converged)
        metrics.UNCONVERGED.inc(parsed - converged)
        metrics.AGREED.inc(agreed)
        metrics.DISAGREED.inc(len(columns.agreed) - agreed)
