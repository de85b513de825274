"""Bucketing and padding, on the CPU. One more test runs on each GPU that there is."""

import contextlib
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from support.sentences import SENTENCES
from yeonri.columns import Span
from yeonri.encoders import open_encoder
from yeonri.encoders.cuda import CudaEncoder
from yeonri.encoders.eager import EagerEncoder
from yeonri.errors import InputError
from yeonri.model.ragged import Ragged
from yeonri.nn.network import load_network
from yeonri.options import Options

OPTIONS = Options("ud", morphemes=False)


@pytest.fixture(scope="module")
def eager(parser):
    """In float64, where the order of a sum cannot show in the outputs."""
    return EagerEncoder(load_network(parser.pipeline.model).double(), parser.pipeline.model.manifest)


@pytest.fixture(scope="module")
def bucketed(eager):
    return CudaEncoder(eager.network, eager.manifest)


def features(parser, texts):
    return parser.pipeline.prepare([Span(text) for text in texts], OPTIONS).batches[0]


def assert_same(ours, theirs):
    for name, table in theirs.tables.items():
        assert (ours.tables[name].shape, ours.tables[name].dtype) == (table.shape, table.dtype)
        assert ours.offsets[name].tolist() == theirs.offsets[name].tolist()
        if table.dtype.kind == "f":
            np.testing.assert_array_max_ulp(ours.tables[name], table, 1)  # the rounding to float32
        else:
            np.testing.assert_array_equal(ours.tables[name], table)


def test_padding_and_regrouping_change_no_score(parser, eager, bucketed):
    many = features(parser, [*SENTENCES, " ".join(SENTENCES[:6]), " ".join(SENTENCES[:20])])
    unsorted = many.take(np.random.default_rng(0).permutation(len(many)))
    batches = [many, features(parser, ["네"] * 70), unsorted, features(parser, ["𠮷" * 4096]), many.cut(3, 4)]
    for batch, scores in zip(batches, bucketed.encode(batches), strict=True):
        assert_same(scores, Ragged.join([eager.encode([batch.cut(at, at + 1)])[0] for at in range(len(batch))]))


def test_a_reused_bucket_forgets_its_last_batch_and_earlier_results_stay(parser, eager, bucketed):
    short, long = features(parser, ["비가 온다."]), features(parser, SENTENCES[:5])
    (first,) = bucketed.encode([long])
    assert_same(bucketed.encode([short])[0], eager.encode([short])[0])
    assert_same(first, eager.encode([long])[0])


def test_an_empty_batch(parser, bucketed):
    (scores,) = bucketed.encode([features(parser, [" "])])
    assert len(scores) == 0
    assert all(len(table) == 0 for table in scores.tables.values())


def test_torch_and_the_int8_graph_are_one_network(parser, bucketed):
    spans = [Span(text) for text in SENTENCES]
    ours, int8 = (parser.pipeline.run(spans, OPTIONS, encoder) for encoder in (bucketed, parser.encoder))
    for column in ("heads", "relations", "upos"):
        assert np.equal(getattr(ours, column), getattr(int8, column)).mean() > 0.98


def test_graphs_are_captured_on_a_stream_of_their_own_device(eager, monkeypatch):
    encoder, cuda = CudaEncoder(eager.network, eager.manifest), Mock()
    cuda.device.return_value = cuda.graph.return_value = contextlib.nullcontext()
    monkeypatch.setattr(torch, "cuda", cuda)
    monkeypatch.setattr(encoder, "_compute_staged", lambda bucket: {})
    encoder.device = torch.device("cuda:1")
    encoder._capture_all()
    cuda.Stream.assert_called_once_with(encoder.device)
    assert {call.kwargs["stream"] for call in cuda.graph.call_args_list} == {cuda.Stream.return_value}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_in_float16_every_gpu_of_one_process_gives_nearly_the_same_trees(parser, eager):
    encoders = [open_encoder(parser.pipeline.model, f"cuda:{index}") for index in range(torch.cuda.device_count())]
    for texts in (SENTENCES, SENTENCES[:3], [" ".join(SENTENCES[:20])]):
        spans = [Span(text) for text in texts]
        expected = parser.pipeline.run(spans, OPTIONS, eager)
        for encoder in encoders:
            found = parser.pipeline.run(spans, OPTIONS, encoder)
            for column in ("heads", "relations", "upos"):
                assert np.equal(getattr(found, column), getattr(expected, column)).mean() > 0.97


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", "cuda:01", "cuda0", "cuda:０", "CPU", "cpu:0", ""])
def test_an_unknown_device_is_named(parser, device):
    with pytest.raises(InputError, match="unknown device"):
        open_encoder(parser.pipeline.model, device)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_no_gpu_is_a_clear_error(parser):
    with pytest.raises(InputError, match="no CUDA device"):
        open_encoder(parser.pipeline.model, "cuda")
