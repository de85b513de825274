"""Other sites' pages, key files, and connections that say nothing."""

import contextlib
import json
import socket

import pytest
from click.testing import CliRunner

from support.gateway import Gateway
from yeonri import InputError
from yeonri.cli import main
from yeonri.gateway import launch
from yeonri.gateway.access import Sites
from yeonri.gateway.config import Config

ALLOWED = "https://app.example.com", "proxy.internal"
BODY = {"text": "비가 온다."}


@pytest.fixture(scope="module")
def guarded():
    with Gateway("--transfer-timeout", 3, env={"YEONRI_ALLOW_ORIGIN": ",".join(ALLOWED)}) as gateway:
        yield gateway


@pytest.mark.parametrize(
    ("host", "origin", "on_loopback", "elsewhere"),
    [
        ("localhost:8080", None, True, True),
        ("[::1]:9", "http://[::1]:9", True, True),
        ("LOCALHOST", "http://localhost:80", True, True),
        (None, None, True, True),
        ("127.0.0.1:8080", "https://app.example.com", True, True),
        ("proxy.internal:8443", "https://proxy.internal:8443", True, True),
        ("other.example:8080", None, False, True),
        ("other.example:8080", "http://other.example:8080", False, True),
        ("localhost.other.example", None, False, True),
        ("other.example@localhost", None, False, True),
        ("[", None, False, True),
        ("localhost:8080", "http://localhost:3000", False, False),
        ("localhost:8080", "https://other.example", False, False),
        ("localhost:8080", "http://app.example.com", False, False),
        ("localhost:8080", "https://app.example.com.other.example", False, False),
        ("localhost:8080", "null", False, False),
        ("localhost:8080", "", False, False),
    ],
)
def test_which_hosts_and_origins_get_in(host, origin, on_loopback, elsewhere):
    sites = [Sites(Config(host=address, allow_origin=ALLOWED)) for address in ("127.0.0.1", "0.0.0.0")]
    assert [each.refusal(host, origin) is None for each in sites] == [on_loopback, elsewhere]


@pytest.mark.parametrize("site", ["*", "https://*.example.com", "https://example.com/page", "example.com:port"])
def test_a_site_that_could_never_match_is_an_error(site):
    with pytest.raises(InputError, match="--allow-origin takes"):
        Sites(Config(allow_origin=(site,)))


@pytest.mark.parametrize("headers", [{"Origin": "https://other.example"}, {"Host": "other.example"}])
@pytest.mark.parametrize(("path", "body"), [("/v1/parse", BODY), ("/metrics", None), ("/", None)])
def test_a_foreign_request_gets_403(guarded, headers, path, body):
    response = guarded.http(path, body, headers)
    assert response.status == 403 and "--allow-origin" in json.loads(response.body)["error"]
    assert "other.example" not in guarded.log and not response.getheader("Access-Control-Allow-Origin")


def test_its_own_page_and_the_named_sites_get_in(guarded):
    assert guarded.http("/v1/parse", BODY, {"Origin": guarded.url}).status == 200
    assert guarded.http("/v1/parse", BODY, {"Host": ALLOWED[1]}).status == 200
    answer = guarded.http("/v1/parse", BODY, {"Origin": ALLOWED[0]})
    preflight = guarded.http("/v1/parse", None, {"Origin": ALLOWED[0]}, method="OPTIONS")
    assert (answer.status, preflight.status) == (200, 204)
    assert {each.getheader("Access-Control-Allow-Origin") for each in (answer, preflight)} == {ALLOWED[0]}
    assert "Authorization" in preflight.getheader("Access-Control-Allow-Headers")


def test_silent_and_half_sent_connections_are_closed(guarded):
    whole, head = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", b"POST /v1/parse HTTP/1.1\r\nHost: localhost\r\n"
    sent = [b"", head, head + b"Content-Length: 99\r\n\r\n{", whole, whole + head]
    with contextlib.ExitStack() as stack:
        ports = [guarded.http_port] * len(sent) + [guarded.port]
        connections = [stack.enter_context(socket.create_connection(("127.0.0.1", port), 50)) for port in ports]
        for connection, data in zip(connections, sent, strict=False):
            connection.sendall(data)
        answers = [connection.makefile("rb").read() for connection in connections]
    assert [answer[9:12] for answer in answers[:-1]] == [b"", b"", b"400", b"200", b"200"]


@pytest.fixture
def settings_of(monkeypatch):
    def read(*flags, **variables):
        configs = []
        monkeypatch.setattr(launch, "launch", configs.append)
        result = CliRunner().invoke(main, ["serve", *map(str, flags)], env=variables)
        return configs[0] if configs else result.output

    return read


def test_a_note_after_a_key_is_not_part_of_it_nor_a_key_itself(settings_of, tmp_path):
    text = "# 우리 팀\nabc123  # alice\r\n\tde#f\t#bob, carol\n"
    (tmp_path / "keys").write_text(text, encoding="cp949")
    assert settings_of("--api-key-file", tmp_path / "keys").api_keys == ("abc123", "de#f")
    assert settings_of(YEONRI_API_KEY=text).api_keys == ("abc123", "de#f")
    assert settings_of(YEONRI_API_KEY="a,b c").api_keys == ("a", "b", "c")
    assert "empty" in settings_of(YEONRI_API_KEY="# to do")


def test_a_line_that_is_not_one_key_is_named_and_not_quoted(settings_of, tmp_path):
    (tmp_path / "keys").write_text("first\nabc123 alice\n")
    message = settings_of("--api-key-file", tmp_path / "keys")
    assert "line 2" in message and "abc123" not in message


def test_threads_follow_the_cores_that_may_be_used(settings_of, monkeypatch):
    for cores, expected in [(1, 1), (64, 2)]:
        monkeypatch.setattr("yeonri.model.threads.usable_cores", lambda cores=cores: cores)
        assert settings_of().threads == expected
        assert (settings_of("--triton", "localhost:1").threads, settings_of("--threads", 3).threads) == (2, 3)
