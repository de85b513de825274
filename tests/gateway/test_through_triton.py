from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from support.gateway import Gateway, certificates, sentences, wait_for
from support.otlp import Receiver
from support.triton import Triton
from yeonri.columns import Span
from yeonri.v1 import parser_pb2 as pb
from yeonri_client import Client


@pytest.fixture(scope="module")
def triton():
    with Triton() as running:
        yield running


@pytest.fixture(scope="module")
def served(triton):
    with Gateway("--triton", triton.address, "--triton-timeout", 3) as gateway:
        wait_for(lambda: gateway.http("/readyz").status == 200)
        yield gateway


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
def test_the_answer_is_the_librarys(triton, served, parser, scheme):
    spans = [*map(Span, sentences(800)), Span(" "), Span("아주 " * 300 + "길다.")]
    expected = list(parser.parse_spans(spans, scheme=scheme, morphemes=False))
    before = triton.metric("nv_inference_request_success")
    with Client(served.address) as client:
        assert list(client.parse_spans(spans, scheme=scheme)) == expected
        assert [next(client.parse_spans([span], scheme=scheme)) for span in spans[-10:]] == expected[-10:]
    assert triton.metric("nv_inference_request_success") > before


def test_killing_triton_under_load_loses_nothing(triton, served, parser):
    spans = list(map(Span, sentences(16_000)))
    with Client(served.address, connections=1, retry_timeout=300) as client, ThreadPoolExecutor() as pool:
        results = client.parse_spans(spans)
        received = [next(results) for _ in range(500)]
        triton.kill()
        rest = pool.submit(list, results)
        wait_for(lambda: served.http("/readyz").status == 503)
        assert served.http("/healthz").status == 200
        with served.stub() as stub, pytest.raises(grpc.RpcError) as error:
            stub.Parse(pb.ParseRequest(sentences=["지금은 안 된다."]))
        assert error.value.code() == grpc.StatusCode.UNAVAILABLE and "Triton" in error.value.details()
        wait_for(lambda: served.metric("yeonri_requests_total", transport="stream", outcome="unavailable"))
        triton.start()
        assert received + rest.result() == list(parser.parse_spans(spans, morphemes=False))
    assert served.metric("yeonri_triton_errors_total") > 0
    assert served.http("/readyz").status == 200


def test_tritons_spans_join_the_trace_under_the_encode_stage():
    with Receiver() as receiver:
        settings = ["mode=opentelemetry", "level=TIMESTAMPS", "rate=0", "opentelemetry,bsp_schedule_delay=100"]
        settings.append(f"opentelemetry,url={receiver.http_url}/v1/traces")
        with (
            Triton(arguments=[f"--trace-config={setting}" for setting in settings]) as triton,
            Gateway("--triton", triton.address, "--otlp-endpoint", receiver.http_url) as gateway,
        ):
            wait_for(lambda: gateway.http("/readyz").status == 200)
            gateway.http("/v1/parse", {"text": "비가 온다."}, {"traceparent": f"00-{7:032x}-{1:016x}-01"})
            encode = wait_for(lambda: [span for span in receiver.trace(7) if span.name == "encode"])[0]
            assert wait_for(lambda: [span for span in receiver.trace(7) if span.parent_span_id == encode.span_id])


def test_a_gateway_may_start_before_a_triton_with_mutual_tls(tmp_path):
    pems = certificates(tmp_path)
    secure = ["--grpc-use-ssl=true", "--grpc-use-ssl-mutual=true", f"--grpc-root-cert={pems}/ca.pem"]
    triton = Triton(
        arguments=[*secure, f"--grpc-server-cert={pems}/server.pem", f"--grpc-server-key={pems}/server.key"]
    )
    files = {"ca": "ca.pem", "cert": "client.pem", "key": "client.key"}
    flags = [f"--triton-tls-{name}={pems / file}" for name, file in files.items()]
    with Gateway("--triton", triton.address, "--workers", 2, *flags) as gateway:
        assert gateway.http("/readyz").status == 503
        with triton, Client(gateway.address) as client:
            wait_for(lambda: gateway.metric("yeonri_ready_workers") == 2)
            assert client.parse("이제 된다.")[0].words[1].head == 0
        gateway.process.terminate()
        assert gateway.process.wait(120) == 0
