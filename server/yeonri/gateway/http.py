"""The HTTP port: JSON parsing, the web page, health and metrics."""

import asyncio
import mimetypes
import ssl
from importlib.resources import files
from pathlib import Path

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST

from yeonri.errors import InputError
from yeonri.gateway import metrics
from yeonri.gateway.bodies import description, read_body
from yeonri.gateway.config import Config
from yeonri.gateway.core import Gateway, record
from yeonri.gateway.failures import Failure, failure_of

WEB = Path(__file__).parent / "web"
TRANSFER_SECONDS = 60
"""For a client to send its body, or to read the answer."""
STATUSES = {"invalid": 400, "unauthenticated": 401, "overloaded": 429, "unavailable": 503, "expired": 504}
ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
SAFETY = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
    "Server": "yeonri",
}


class HttpPort:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        # Files are looked up by name in this table, so no request can name another.
        self._files = {path.name: path.read_bytes() for path in WEB.iterdir() if path.is_file()}
        self._files["glossary.json"] = (files("yeonri.document") / "glossary.json").read_bytes()
        app = web.Application(client_max_size=gateway.config.max_message_bytes, middlewares=[_json_errors])
        app.add_routes(
            [
                web.post("/v1/parse", self._parse),
                web.get("/v1/model", self._model),
                web.get("/healthz", self._live),
                web.get("/readyz", self._ready),
                web.get("/metrics", self._metrics),
                web.get("/", self._file),
                web.get("/static/{name}", self._file),
            ]
        )
        # An access log would hold whatever text a client puts in a URL.
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=5)

    async def start(self) -> None:
        config = self._gateway.config
        await self._runner.setup()
        tls = tls_context(config)
        await web.TCPSite(
            self._runner, config.host, config.http_port, ssl_context=tls, reuse_port=True, backlog=1024
        ).start()

    async def stop(self) -> None:
        await self._runner.cleanup()

    async def _parse(self, request: web.Request) -> web.StreamResponse:
        job, outcome = None, "cancelled"
        try:
            self._gateway.authenticate(request.headers.get("Authorization", ""))
            order = read_body(await self._body(request))
            job = self._gateway.job(order.request)
            answer = order.join(await self._gateway.call(job))
            response = _response(answer.body, answer.content_type)
            response.headers.update(answer.headers)
            outcome = "ok"
        except web.HTTPRequestEntityTooLarge:
            outcome = "invalid"
            return _error(413, f"the body is over the limit of {self._gateway.config.max_message_bytes:,} bytes")
        except Exception as error:
            failure = failure_of(error)
            outcome = failure.outcome
            return _error(STATUSES.get(outcome, 500), str(failure))
        finally:
            record("http", outcome, job)
        await _send(request, response)
        return response

    async def _body(self, request: web.Request) -> bytes:
        if (request.content_length or 0) > (limit := self._gateway.config.max_message_bytes):
            raise web.HTTPRequestEntityTooLarge(limit, request.content_length or 0)
        try:
            async with asyncio.timeout(TRANSFER_SECONDS):
                return await request.read()
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise Failure("invalid", "the body is broken, or took too long to arrive") from None

    async def _model(self, _: web.Request) -> web.Response:
        return _response(orjson.dumps(description(self._gateway.describe())), "application/json")

    async def _live(self, _: web.Request) -> web.Response:
        return _response(b"live\n", "text/plain")

    async def _ready(self, _: web.Request) -> web.Response:
        ready = self._gateway.ready
        return _response(b"ready\n" if ready else b"not ready\n", "text/plain", 200 if ready else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        page = await asyncio.to_thread(metrics.exposition)
        return web.Response(body=page, headers={**SAFETY, "Content-Type": CONTENT_TYPE_LATEST})

    async def _file(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        if name not in self._files:
            raise web.HTTPNotFound
        return _response(self._files[name], mimetypes.guess_type(name)[0] or "application/octet-stream")


def tls_context(config: Config) -> ssl.SSLContext | None:
    if not config.tls_cert:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(config.tls_cert, config.tls_key, password="")
        if config.tls_client_ca:
            context.load_verify_locations(config.tls_client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
    except OSError as error:
        raise InputError(f"TLS needs PEM files, and an unencrypted key that fits the certificate: {error}") from None
    return context


def _response(body: bytes, content_type: str, status: int = 200) -> web.Response:
    headers = SAFETY | ADVICE.get(status, {})
    return web.Response(body=body, status=status, content_type=content_type, charset="utf-8", headers=headers)


def _error(status: int, message: str) -> web.Response:
    return _response(orjson.dumps({"error": message}), "application/json", status)


async def _send(request: web.Request, response: web.Response) -> None:
    """A client that does not read must not hold its answer in our memory for ever."""
    try:
        async with asyncio.timeout(TRANSFER_SECONDS):
            await response.prepare(request)
            await response.write_eof()
    except (TimeoutError, ConnectionError):
        if request.transport:
            request.transport.abort()


@web.middleware
async def _json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPMethodNotAllowed as error:
        response = _error(405, f"this path takes {', '.join(sorted(error.allowed_methods))}")
        response.headers["Allow"] = error.headers["Allow"]
        return response
    except web.HTTPNotFound:
        return _error(404, "there is no such path: parse with POST /v1/parse")
