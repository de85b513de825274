"""The bundled network's CPU time and accuracy under our quantiser, ONNX Runtime's static one, and none.

    python benchmarks/quantisers.py TREEBANK

Both quantisers get the same calibration sentences, seven-bit weights by channel, and 8-bit activations.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static
from tables import publish

import yeonri
from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.encoders.padding import Arrays
from yeonri.formats.corpora import read_corpus
from yeonri.model import GRAPH, Model, seal
from yeonri.nn.network import INT8_OUTPUTS, load_network
from yeonri.training.evaluation import raw_spans, score
from yeonri.training.export.folder import network_inputs, trace
from yeonri.training.export.quantise import quantise, round_outputs

BATCH, ROUNDS = 128, 5


class Samples(CalibrationDataReader):
    def __init__(self, samples: Sequence[Arrays]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> Arrays | None:
        return next(self._samples, None)


def static(form: QuantFormat, graph: onnx.ModelProto, samples: Sequence[Arrays]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.onnx"), Path(folder, "after.onnx")
        onnx.save(graph, before)
        settings = {"per_channel": True, "reduce_range": True, "activation_type": QuantType.QUInt8}
        quantize_static(before, after, Samples(samples), form, ["Gemm", "Relu"], **settings)
        graph.CopyFrom(onnx.load(after))


QUANTISERS: dict[str, Callable[[onnx.ModelProto, Sequence[Arrays]], None]] = {
    "Ours": quantise,
    "`quantize_static`, QOperator": partial(static, QuantFormat.QOperator),
    "`quantize_static`, QDQ": partial(static, QuantFormat.QDQ),
    "None": lambda graph, samples: None,
}


def rows(treebank: Path, scratch: Path) -> Iterator[list[str]]:
    model, examples = Model.open(), list(read_corpus(treebank))
    bundled, spans = yeonri.load(scheme="ud", morphemes=False), raw_spans(examples)
    chunks = (spans[first : first + BATCH] for first in range(0, len(spans), BATCH))
    batches = [bundled.pipeline.prepare(chunk, bundled.options).batches[0] for chunk in chunks]
    samples = [network_inputs(model.manifest, batch) for batch in batches[:4]]
    traced = trace(load_network(model), samples[0], list(model.manifest.outputs))
    parsers, sizes = {}, {}
    for number, (name, quantiser) in enumerate(QUANTISERS.items()):
        folder, graph = shutil.copytree(model.folder, scratch / str(number)), onnx.ModelProto()
        graph.CopyFrom(traced)
        quantiser(graph, samples)
        round_outputs(graph, INT8_OUTPUTS, FEATURE_SCALE)
        onnx.save(graph, folder / GRAPH)
        seal(folder, model.manifest)
        parsers[name], sizes[name] = yeonri.load(folder, scheme="ud", morphemes=False, threads=1), graph.ByteSize()
    seconds = dict.fromkeys(parsers, float("inf"))
    for name in [*parsers] * ROUNDS:
        started = time.process_time()
        for batch in batches:
            parsers[name].encoder.encode([batch])
        seconds[name] = min(seconds[name], time.process_time() - started)
    for name, parser in parsers.items():
        las = score(examples, list(parser.parse_spans(spans))).scores["las"]
        yield [name, f"{seconds[name] / seconds['Ours']:.2f}", f"{sizes[name] / 1e6:.1f}", f"{las:.2f}"]


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("treebank", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Quantiser", "The encoder's CPU time, ours being 1", "MB", "LAS"]
        publish("quantisers", header, rows(command.parse_args().treebank, Path(scratch)))


if __name__ == "__main__":
    main()
