"""Spans, as an OTLP receiver on loopback gets them."""

import pytest

from support.gateway import Gateway, sentences, wait_for
from support.otlp import Receiver
from yeonri import InputError
from yeonri.gateway import metrics, tracing
from yeonri.v1 import parser_pb2 as pb

PARENT = "00f067aa0ba902b7"


def traceparent(trace, sampled=True):
    return f"00-{trace:032x}-{PARENT}-0{sampled:d}"


@pytest.fixture(scope="module")
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture(scope="module")
def traced(receiver):
    flags = "--otlp-endpoint", receiver.http_url, "--workers", 2, "--api-key", "SECRET"
    with Gateway(*flags, env={"OTEL_BSP_SCHEDULE_DELAY": "50"}) as gateway:
        yield gateway


def send(gateway, transport, headers, text="SECRET 비밀이다."):
    headers = {"authorization": "Bearer SECRET", "tracestate": "SECRET", "baggage": "who=SECRET", **headers}
    request = pb.ParseRequest(id="SECRET", documents=[text])
    with gateway.stub() as stub:
        if transport == "Parse":
            assert stub.Parse(request, metadata=tuple(headers.items())).heads
        elif transport == "ParseStream":
            assert next(stub.ParseStream(iter([request]), metadata=tuple(headers.items()))).heads
        else:
            assert gateway.http("/v1/parse?SECRET", {"text": text}, headers).status == 200


def finished(receiver, trace):
    return wait_for(
        lambda: (spans := receiver.trace(trace)) and any(s.kind == s.SPAN_KIND_SERVER for s in spans) and spans
    )


@pytest.mark.parametrize(("trace", "transport"), [(1, "Parse"), (2, "ParseStream"), (3, "parse")])
def test_a_request_joins_its_callers_trace_with_a_span_for_each_stage(traced, receiver, trace, transport):
    send(traced, transport, {"traceparent": traceparent(trace)})
    *stages, request = finished(receiver, trace)
    assert request.name.endswith(f"/{transport}") and request.parent_span_id.hex() == PARENT
    assert [span.name for span in stages] == ["queue", *metrics.STAGES]
    assert {span.parent_span_id for span in stages} == {request.span_id}
    assert all(span.start_time_unix_nano <= span.end_time_unix_nano <= request.end_time_unix_nano for span in stages)
    assert b"yeonri.outcome" in receiver.data
    assert b"SECRET" not in receiver.data and "비밀".encode() not in receiver.data and "SECRET" not in traced.log


def test_the_callers_choice_not_to_sample_holds_and_a_broken_header_costs_nothing(traced, receiver):
    send(traced, "parse", {"traceparent": traceparent(4, sampled=False)})
    send(traced, "parse", {"traceparent": "SECRET"})
    send(traced, "parse", {"traceparent": traceparent(5)}, "\n".join(sentences(1500)))
    names = [span.name for span in finished(receiver, 5)]
    assert names.count("queue") == 1 < names.count("encode")
    assert not receiver.trace(4) and "SECRET" not in traced.log


def test_the_standard_variables_work_over_grpc_and_the_last_spans_are_sent(receiver):
    variables = {"ENDPOINT": receiver.grpc_url, "PROTOCOL": "grpc"}
    with Gateway(env={f"OTEL_EXPORTER_OTLP_{name}": value for name, value in variables.items()}) as gateway:
        send(gateway, "Parse", {"traceparent": traceparent(6)})
        gateway.process.terminate()
        assert gateway.process.wait(120) == 0
    assert finished(receiver, 6)


def test_it_is_off_without_an_endpoint_and_says_what_it_needs(monkeypatch):
    for name in (tracing.ENDPOINT, tracing.TRACES_ENDPOINT):
        monkeypatch.delenv(name, raising=False)
    assert not tracing.configure(None)
    with pytest.raises(InputError, match="takes a URL"):
        tracing.configure("localhost")
    monkeypatch.setattr(tracing, "_installed", lambda: False)
    with pytest.raises(InputError, match=r"\.\[tracing\]"):
        tracing.configure("http://localhost:4318")
