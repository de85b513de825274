"""The pipeline with its encoder, in this process or in Triton: loading, warming up, and running one batch."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from yeonri.columns import Columns, Span
from yeonri.encoders import Encoder, EncoderUnavailable, open_encoder, output_offsets
from yeonri.encoders.padding import width_of
from yeonri.encoders.triton import TritonSettings, TritonTls
from yeonri.gateway import metrics
from yeonri.gateway.config import Config
from yeonri.gateway.failures import Failure
from yeonri.gateway.stages import Stages
from yeonri.model import Manifest, Model
from yeonri.model.ragged import Ragged
from yeonri.options import DECODERS, MAX_WORDS, Options
from yeonri.pipeline import Pipeline

WARM_UP = (
    "연리지는 뿌리가 다른 두 나무가 하나로 자란 것이다. 어제 서울에서 봤어요 정말 신기했어요. 가격이싸고품질이좋아요"
)
_SLOTS = [0, *width_of(np.arange(1, MAX_WORDS + 1) + 1).tolist()]
"""For each number of words, the width of the bucket that holds them and the root."""


def load_pipeline(config: Config) -> Pipeline:
    """What workers share: the model, the analyser and the compiled code. It starts no thread, so we may fork."""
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
    """Runs batches, on any thread."""

    def __init__(self, pipeline: Pipeline, encoder: Encoder, *, on_cpu: bool) -> None:
        self.pipeline = pipeline
        self.encoder = encoder
        self.on_cpu = on_cpu
        """Whether a batch only computes, and never waits for a device or the network."""

    def run(self, spans: list[Span], options: Options, deadline: float, stages: Stages) -> Columns:
        with stages("prepare"):
            prepared = self.pipeline.prepare(spans, options)
        with stages("encode"):
            try:
                scores = self.encoder.encode(prepared.batches, deadline, stages.headers()) if prepared.batches else []
            except EncoderUnavailable as error:
                raise Failure("unavailable", str(error)) from None
        with stages("decode"):
            columns = self.pipeline.decode(prepared, scores)
        _count(columns)
        return columns


def open_engine(pipeline: Pipeline, config: Config) -> Engine:
    """After the fork. With Triton it waits until a replica is ready or all have been tried."""
    if config.triton:
        files = config.triton_tls_ca, config.triton_tls_cert, config.triton_tls_key
        triton = TritonSettings(
            config.triton,
            timeout=config.triton_timeout,
            tls=TritonTls(*files) if config.triton_tls or any(files) else None,
            on_error=lambda kind: metrics.TRITON_ERRORS.labels(kind).inc(),
        )
        return Engine(pipeline, open_encoder(pipeline.model, triton), on_cpu=False)
    encoder = open_encoder(pipeline.model, config.device)
    _warm_up(pipeline, config, lambda features: encoder.encode([features])[0])
    return Engine(pipeline, encoder, on_cpu=config.device == "cpu")


def _count(columns: Columns) -> None:
    arrays, refused = columns.arrays, len(columns.errors)
    if refused:
        metrics.REFUSED.inc(refused)
    if not (parsed := len(arrays["word_counts"]) - refused):
        return
    metrics.PARSED.inc(parsed)
    metrics.BATCH_SENTENCES.observe(parsed)
    words = len(arrays["word_starts"])
    metrics.BATCH_PADDING.observe(1 - (words + parsed) / sum(map(_SLOTS.__getitem__, columns.word_counts)))
    if len(arrays.get("agreed", ())):
        converged, agreed = (int(np.count_nonzero(arrays[name])) for name in ("converged", "agreed"))
        metrics.DUAL_ROUNDS.inc(sum(columns.rounds))
        metrics.CONVERGED.inc(converged)
        metrics.UNCONVERGED.inc(parsed - converged)
        metrics.AGREED.inc(agreed)
        metrics.DISAGREED.inc(words - agreed)
