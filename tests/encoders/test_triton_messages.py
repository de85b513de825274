"""The bytes of a call, checked against protobuf's own reading and writing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yeonri.encoders import output_offsets
from yeonri.encoders.triton.messages import Messages
from yeonri.encoders.triton.tensors import COUNTS, HASH, datatype, digest, from_tensors, to_tensors
from yeonri.model import Manifest, Output
from yeonri.model.ragged import Ragged, offsets_of

types = pytest.importorskip("tritonclient.grpc").service_pb2

MANIFEST = Manifest(
    *("test", 1, {}, {}, [], []),
    inputs={"subwords": 1, "words": 3},
    outputs={"a": Output("int8", 5, "words"), "b": Output("float32", 1, "arcs"), "c": Output("float16", 2, "subwords")},
    content_hash="ab" * 32,
)
sentences = st.lists(st.tuples(st.integers(1, 200), st.integers(1, 80)), min_size=1, max_size=6)


def example(counts):
    random = np.random.default_rng(0)
    offsets = dict(zip(MANIFEST.inputs, map(offsets_of, zip(*counts, strict=True)), strict=True))
    features = Ragged(
        {
            name: random.integers(999, size=(offsets[name][-1], n), dtype=np.int32)
            for name, n in MANIFEST.inputs.items()
        },
        offsets,
    )
    rows = output_offsets(MANIFEST, features)
    return features, {
        name: random.integers(99, size=(rows[name][-1], output.columns)).astype(output.dtype)
        for name, output in MANIFEST.outputs.items()
    }


def reply(tables):
    message = types.ModelInferResponse(model_name="yeonri", model_version="1")
    message.parameters["final"].bool_param = True
    for name, table in reversed(({HASH: digest(MANIFEST)} | tables).items()):
        message.outputs.add(name=name, datatype=datatype(table.dtype.name), shape=(1, *table.shape))
        message.raw_output_contents.append(table.tobytes())
    return message.SerializeToString()


@given(sentences)
def test_features_survive_the_request(counts):
    features, _ = example(counts)
    request = types.ModelInferRequest.FromString(Messages(MANIFEST).request(features, "7"))
    tensors = {
        tensor.name: np.frombuffer(content, tensor.datatype.lower()).reshape(tensor.shape)[0]
        for tensor, content in zip(request.inputs, request.raw_input_contents, strict=True)
    }
    rebuilt = from_tensors(MANIFEST, tensors)
    assert request.model_version == "7"
    np.testing.assert_equal((rebuilt.tables, rebuilt.offsets), (features.tables, features.offsets))


@given(sentences)
def test_scores_survive_the_reply(counts):
    features, tables = example(counts)
    scores = Messages(MANIFEST).scores(reply(tables), features)
    np.testing.assert_equal(scores.tables, tables)
    assert all(table.flags.aligned for table in scores.tables.values())


def test_a_reply_cut_anywhere_is_refused():
    features, tables = example([(3, 2)])
    whole, messages = reply(tables), Messages(MANIFEST)
    for size in range(len(whole)):
        with pytest.raises(ValueError):
            messages.scores(whole[:size], features)


@pytest.mark.parametrize(
    "change", [{"a": np.zeros(0, "int8")}, {"b": np.zeros(5, "float32")}, {HASH: np.zeros(32, "u1")}]
)
def test_wrong_sizes_and_hashes_are_refused(change):
    features, tables = example([(3, 2)])
    with pytest.raises(ValueError, match=r"bytes instead of|hash"):
        Messages(MANIFEST).scores(reply(tables | change), features)


@pytest.mark.parametrize("counts", [[[3, 5], [2, 2]], [[8, -1], [2, 2]]])
def test_counts_must_match_the_tables(counts):
    features, _ = example([(3, 2), (4, 2)])
    with pytest.raises(ValueError, match=COUNTS):
        from_tensors(MANIFEST, to_tensors(MANIFEST, features) | {COUNTS: np.array(counts)})
