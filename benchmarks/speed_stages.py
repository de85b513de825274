"""Where the library's time goes."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from speed_workloads import Workload

import yeonri
from yeonri.columns import Span
from yeonri.document import handed_over, sentences_of
from yeonri.formats import jsonl
from yeonri.parser import batches_of

T = TypeVar("T")
STAGES = ("Split", "Prepare", "Encode", "Decode", "Morphemes", "Word objects", "JSON")


def stages(workload: Workload) -> dict[str, float]:
    """Microseconds a sentence. A caller pays for word objects or for JSON, not both."""
    parser, options = yeonri.load(threads=1, analyser=workload.analyser), workload.options
    pipeline, spent = parser.pipeline, dict.fromkeys(STAGES, 0.0)

    def timed(stage: str, work: Callable[..., T], *arguments: Any) -> T:
        started = time.perf_counter()
        result = work(*arguments)
        spent[stage] += (time.perf_counter() - started) * 1e6 / workload.sentences
        return result

    def split(texts: list[str]) -> list[Span]:
        return [span for text in texts for span in pipeline.splitter.split(text, options.split)]

    analyse = pipeline.analyser.analyse
    pipeline.analyser.analyse = lambda tokenized: timed("Morphemes", analyse, tokenized)  # type: ignore[method-assign]
    for number, texts in enumerate([workload.warm_up, *workload.calls]):
        for batch in batches_of(timed("Split", split, texts)):
            prepared = timed("Prepare", pipeline.prepare, batch, options)
            scores = timed("Encode", parser.encoder.encode, prepared.batches)
            columns = timed("Decode", pipeline.decode, prepared, scores)
            timed("Word objects", sum, (len(each.words) for each in handed_over(sentences_of(batch, columns))))
            timed("JSON", list, map(jsonl.line, sentences_of(batch, columns)))
        if number == 0:
            spent = dict.fromkeys(STAGES, 0.0)
    spent["Decode"] -= spent["Morphemes"]
    return spent
