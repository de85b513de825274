"""Bucketing and padding, on the CPU. With a GPU, the same tests run on it too."""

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
    return EagerEncoder(load_network(parser.pipeline.model), parser.pipeline.model.manifest)


@pytest.fixture(scope="module", params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def bucketed(request, parser, eager):
    if request.param == "cuda":
        return open_encoder(parser.pipeline.model, "cuda")
    return CudaEncoder(eager.network, eager.manifest)


def features(parser, texts):
    return parser.pipeline.prepare([Span(text) for text in texts], OPTIONS).batches[0]


def assert_close(ours, theirs):
    for name, table in theirs.tables.items():
        assert (ours.tables[name].shape, ours.tables[name].dtype) == (table.shape, table.dtype)
        assert ours.offsets[name].tolist() == theirs.offsets[name].tolist()
        assert np.isclose(ours.tables[name], table, rtol=0.01, atol=0 if name == "upos" else 1).mean() > 0.995


def test_padding_and_regrouping_change_no_score(parser, eager, bucketed):
    many = features(parser, [*SENTENCES, " ".join(SENTENCES[:6]), " ".join(SENTENCES[:20])])
    unsorted = many.take(np.random.default_rng(0).permutation(len(many)))
    batches = [many, features(parser, ["네"] * 70), unsorted, features(parser, ["𠮷" * 4096]), many.cut(3, 4)]
    for batch, scores in zip(batches, bucketed.encode(batches), strict=True):
        assert_close(scores, Ragged.join([eager.encode([batch.cut(at, at + 1)])[0] for at in range(len(batch))]))


def test_a_reused_bucket_forgets_its_last_batch_and_earlier_results_stay(parser, eager, bucketed):
    short, long = features(parser, ["비가 온다."]), features(parser, SENTENCES[:5])
    (first,) = bucketed.encode([long])
    assert_close(bucketed.encode([short])[0], eager.encode([short])[0])
    assert_close(first, eager.encode([long])[0])


def test_an_empty_batch(parser, bucketed):
    (scores,) = bucketed.encode([features(parser, [" "])])
    assert len(scores) == 0
    assert all(len(table) == 0 for table in scores.tables.values())


def test_torch_and_the_int8_graph_are_one_network(parser, bucketed):
    spans = [Span(text) for text in SENTENCES]
    ours, int8 = (parser.pipeline.run(spans, OPTIONS, encoder) for encoder in (bucketed, parser.encoder))
    for column in ("heads", "relations", "upos"):
        assert np.equal(getattr(ours, column), getattr(int8, column)).mean() > 0.98


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_no_gpu_is_a_clear_error(parser):
    with pytest.raises(InputError, match="no CUDA device"):
        open_encoder(parser.pipeline.model, "cuda")
