"""The wire contract, through the generated stub."""

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from support.gateway import sentences
from yeonri.options import MAX_CHARACTERS
from yeonri.v1 import parser_pb2 as pb

INVALID = grpc.StatusCode.INVALID_ARGUMENT


@pytest.fixture
def stub(gateway):
    with gateway.stub() as stub:
        yield stub


def test_documents_come_back_as_columns_without_their_text(stub, parser):
    documents = ["  김철수가 서울에 갔다. 비가 왔다.", " \n", "😀 좋은 아침입니다."]
    reply = stub.Parse(pb.ParseRequest(id="첫째", documents=documents, morphemes=False))
    expected = [sentence for text in documents for sentence in parser.parse(text)]
    words = [word for sentence in expected for word in sentence]
    assert (reply.id, reply.scheme, reply.sentence_items) == ("첫째", "sejong", [0, 0, 2])
    assert list(zip(reply.sentence_starts, reply.sentence_ends, strict=True)) == [(s.start, s.end) for s in expected]
    assert reply.heads == [word.head for word in words]
    assert [reply.relation_names[each] for each in reply.relations] == [word.deprel for word in words]
    assert "서울".encode() not in reply.SerializeToString()


def test_layers_are_on_unless_turned_off(stub):
    everything = stub.Parse(pb.ParseRequest(sentences=["나는 간다."]))
    assert everything.heads and everything.entity_counts and everything.morpheme_forms
    bare = stub.Parse(pb.ParseRequest(sentences=["나는 간다."], trees=False, entities=False, morphemes=False))
    assert bare.word_counts == [2]
    assert not (bare.heads or bare.entity_counts or bare.morpheme_forms)


def test_ready_made_words_keep_their_spacing(stub):
    forms = ["나는", "간다", "."]
    items = [pb.Words(forms=forms, space_after=[True, False, False]), pb.Words(forms=forms), pb.Words()]
    reply = stub.Parse(pb.ParseRequest(words=items))
    assert reply.word_starts == [0, 3, 5, 0, 3, 6]
    assert list(reply.errors) == [2]


def test_a_refused_sentence_keeps_its_place_in_a_reply_of_many_batches(stub):
    texts = sentences(3000)
    texts[5], texts[2900] = "", "가" * (MAX_CHARACTERS + 1)
    reply = stub.Parse(pb.ParseRequest(sentences=texts, morphemes=False))
    assert set(reply.errors) == {5, 2900} and "4,096" in reply.errors[2900]
    assert reply.sentence_items == list(range(3000))
    assert reply.word_counts == [0 if row in reply.errors else len(text.split()) for row, text in enumerate(texts)]


BAD = {
    "unknown scheme": pb.ParseRequest(sentences=["가"], scheme="penn"),
    "unknown decoder": pb.ParseRequest(sentences=["가"], decoder="x" * 100_000),
    "unknown split": pb.ParseRequest(documents=["가"], split="words"),
    "unknown spacing": pb.ParseRequest(documents=["가"], spacing="mend"),
    "only one of them": pb.ParseRequest(documents=["가"], sentences=["나"]),
    "values of space_after": pb.ParseRequest(words=[pb.Words(forms=["가", "나"], space_after=[True])]),
    "over the limit of 100,000": pb.ParseRequest(sentences=[""] * 100_001),
    "over the limit of 524,288": pb.ParseRequest(documents=["가" * 200_000]),
    "the id has": pb.ParseRequest(id="x" * 2000),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_call_says_why(stub, message):
    with pytest.raises(grpc.RpcError) as error:
        stub.Parse(BAD[message])
    assert error.value.code() == INVALID and message in error.value.details()


def test_a_stream_answers_in_order_and_outlives_bad_messages(gateway):
    broken = [b"\xff\xff\xff", b"\x1a\x02\xc3\x28"]  # not protobuf, and a sentence that is not UTF-8
    bad = [*(request.SerializeToString() for request in BAD.values()), *broken]
    sizes = [400 if number % 3 == 0 else 1 for number in range(len(bad))]
    good = [pb.ParseRequest(id=f"#{at}", sentences=sentences(size), morphemes=False) for at, size in enumerate(sizes)]
    messages = [each for pair in zip(bad, good, strict=True) for each in (pair[0], pair[1].SerializeToString())]
    with grpc.insecure_channel(gateway.address) as channel:
        stream = channel.stream_stream("/yeonri.v1.ParserService/ParseStream", None, pb.ParseResponse.FromString)
        replies = list(stream(iter(messages)))
    assert [reply.error.code for reply in replies] == [INVALID.value[0], 0] * len(bad)
    assert [(reply.id, len(reply.word_counts)) for reply in replies[1::2]] == [(r.id, len(r.sentences)) for r in good]


def test_a_far_too_large_message_is_refused_by_its_length(stub):
    with pytest.raises(grpc.RpcError) as error:
        stub.Parse(pb.ParseRequest(documents=["가" * 1_000_000]))
    assert error.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in error.value.details()


def test_an_empty_request_and_an_empty_stream_are_fine(stub):
    assert stub.Parse(pb.ParseRequest()).scheme == "sejong"
    assert list(stub.ParseStream(iter([]))) == []


def test_it_describes_itself(gateway, stub):
    model = stub.GetModel(pb.GetModelRequest())
    assert model.schemes == ["sejong", "ud"] and model.layers == ["trees", "entities", "morphemes"]
    assert model.limits.message_bytes == 1 << 19 and model.analyser == "kiwi"
    with grpc.insecure_channel(gateway.address) as channel:
        assert "yeonri.v1.ParserService" in ProtoReflectionDescriptorDatabase(channel).get_services()
        for service in ("", "yeonri.v1.ParserService", "liveness"):
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
            assert answer.status == answer.SERVING


def test_metrics_count_what_happened(gateway, stub):
    series = {
        "ok": ("yeonri_requests_total", {"transport": "unary", "outcome": "ok"}),
        "invalid": ("yeonri_requests_total", {"transport": "stream", "outcome": "invalid"}),
        "parsed": ("yeonri_sentences_total", {"outcome": "parsed"}),
        "refused": ("yeonri_sentences_total", {"outcome": "refused"}),
        "batched": ("yeonri_batch_sentences_sum", {}),
        "padded": ("yeonri_batch_padding_ratio_count", {}),
        "waits": ("yeonri_queue_wait_seconds_count", {}),
        "stages": ("yeonri_stage_seconds_count", {}),
        "dual": ("yeonri_dual_sentences_total", {}),
        "rounds": ("yeonri_dual_rounds_total", {}),
        "agreed": ("yeonri_dual_words_total", {"agreed": "true"}),
        "depth": ("yeonri_queue_characters", {}),
    }
    before = {key: gateway.metric(name, **labels) for key, (name, labels) in series.items()}
    reply = stub.Parse(pb.ParseRequest(sentences=[*sentences(7), " "]))
    list(stub.ParseStream(iter([BAD["unknown scheme"]])))
    change = {key: gateway.metric(name, **labels) - before[key] for key, (name, labels) in series.items()}
    counts = {"ok": 1, "invalid": 1, "parsed": 7, "refused": 1, "batched": 7, "padded": 1, "waits": 1, "stages": 5}
    assert change == counts | {"dual": 7, "rounds": sum(reply.rounds), "agreed": sum(reply.agreed), "depth": 0}
