import json
import ssl

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from support.gateway import Gateway, certificates, sentences
from yeonri.v1 import parser_pb2 as pb
from yeonri.v1.parser_pb2_grpc import ParserServiceStub
from yeonri_client import Client, ServerError


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    return certificates(tmp_path_factory.mktemp("pems"))


@pytest.fixture(scope="module")
def locked(pems):
    """Mutual TLS, and keys both from the environment and from a file as Notepad saves it."""
    (pems / "keys").write_text("# the team\r\nfrom-file \r\n\r\n", encoding="utf-8-sig")
    flags = ["--tls-cert", pems / "server.pem", "--tls-key", pems / "server.key", "--tls-client-ca", pems / "ca.pem"]
    flags += ["--api-key-file", pems / "keys", "--probe-port", 0, "--log-level", "debug"]
    with Gateway(*flags, env={"YEONRI_API_KEY": "from-env,another"}) as gateway:
        gateway.tls = ssl.create_default_context(cafile=pems / "ca.pem")
        gateway.tls.load_cert_chain(pems / "client.pem", pems / "client.key")
        yield gateway


def mutual(pems):
    return {"tls_ca": pems / "ca.pem", "tls_cert": pems / "client.pem", "tls_key": pems / "client.key"}


@pytest.mark.parametrize("key", ["from-file", "from-env", "another"])
def test_a_key_and_a_certificate_open_every_port(locked, pems, key):
    with Client(locked.address, api_key=key, **mutual(pems)) as client:
        assert client.parse("열렸다.")[0].words
        assert len(list(client.parse_many(sentences(5)))) == 5
    assert locked.http("/v1/parse", {"text": "열렸다."}, {"Authorization": f"Bearer {key}"}).status == 200
    assert key not in locked.log


@pytest.mark.parametrize("key", [None, "wrong", "from-fil", "# the team"])
def test_without_a_right_key_nothing_is_parsed(locked, pems, key):
    before = locked.metric("yeonri_requests_total", outcome="unauthenticated")
    with Client(locked.address, api_key=key, **mutual(pems)) as client:
        for attempt in (lambda: client.parse("닫혔다."), lambda: list(client.parse_many(["닫혔다."]))):
            with pytest.raises(ServerError, match="API key") as error:
                attempt()
            assert error.value.code == grpc.StatusCode.UNAUTHENTICATED
    response = locked.http("/v1/parse", {"text": "닫혔다."}, {"Authorization": f"Bearer {key}"} if key else {})
    assert response.status == 401 and "API key" in json.loads(response.body)["error"]
    assert locked.metric("yeonri_requests_total", outcome="unauthenticated") == before + 3


@pytest.mark.parametrize("encrypted", [False, True])
def test_without_a_certificate_nothing_connects(locked, pems, encrypted, monkeypatch):
    authority = pems / "ca.pem" if encrypted else None
    client = Client(locked.address, api_key="another", tls_ca=authority, connect_timeout=0.3)
    with client, pytest.raises(ServerError, match="TLS settings"):
        client.parse("닫혔다.")
    monkeypatch.setattr(locked, "tls", ssl.create_default_context(cafile=authority) if encrypted else None)
    with pytest.raises(OSError):
        locked.http("/v1/parse", {"text": "닫혔다."}, {"Authorization": "Bearer another"})


def test_the_probe_port_is_plain_and_parses_nothing(locked):
    with grpc.insecure_channel(f"127.0.0.1:{locked.probe_port}") as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert answer.status == answer.SERVING
        with pytest.raises(grpc.RpcError) as error:
            ParserServiceStub(channel).Parse(pb.ParseRequest(sentences=["닫혔다."]))
    assert error.value.code() == grpc.StatusCode.UNIMPLEMENTED
