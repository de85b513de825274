"""The HTTP port: JSON parsing, the web page, health and metrics."""

import asyncio
import mimetypes
import ssl
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from importlib.resources import files
from pathlib import Path

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST

from yeonri.errors import InputError
from yeonri.gateway import metrics
from yeonri.gateway.access import Sites, check_key
from yeonri.gateway.bodies import Answer, description, read_body
from yeonri.gateway.buffers import Account
from yeonri.gateway.config import Config, shares_ports
from yeonri.gateway.core import Gateway, record
from yeonri.gateway.failures import Failure, failure_of

WEB = Path(__file__).parent / "web"
IDLE_TIMEOUTS = 1.25
"""An idle connection is kept for 75 s by default, so that a load balancer, at 60 s, is the one to close it."""
SMALL_BODY_BYTES = 16 << 10
CHUNK_BYTES = 256 << 10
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
CROSS_ORIGIN = {"Access-Control-Expose-Headers": "Retry-After, Yeonri-Refused", "Vary": "Origin"}
PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, traceparent, tracestate",
    "Access-Control-Max-Age": "600",
}


class HttpPort:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._config = config = gateway.config
        self._refusal = lru_cache(256)((sites := Sites(config)).refusal)
        self._is_named = sites.names
        self._spoken: set[web.RequestHandler] = set()
        # Files are looked up by name in this table, so no request can name another.
        self._files = {path.name: path.read_bytes() for path in WEB.iterdir() if path.is_file()}
        self._files["glossary.json"] = (files("yeonri.document") / "glossary.json").read_bytes()
        app = web.Application(middlewares=[self._guard])
        app.on_response_prepare.append(self._add_headers)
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
        self._runner = web.AppRunner(
            app,
            access_log=None,  # it would hold whatever text a client puts in a URL
            handler_cancellation=True,
            shutdown_timeout=5,
            keepalive_timeout=IDLE_TIMEOUTS * config.transfer_timeout,
        )

    async def start(self) -> None:
        config = self._config
        await self._runner.setup()
        tls = tls_context(config)
        await web.TCPSite(
            self._runner, config.host, config.http_port, ssl_context=tls, reuse_port=shares_ports(), backlog=1024
        ).start()
        self._sweeper = asyncio.create_task(self._close_silent_connections())

    async def stop(self) -> None:
        self._sweeper.cancel()
        await self._runner.cleanup()

    async def _close_silent_connections(self) -> None:
        """Those that have not sent a whole head by their second sweep. aiohttp times the wait for later requests."""
        silent: set[web.RequestHandler] = set()
        while server := self._runner.server:
            await asyncio.sleep(self._config.transfer_timeout / 4)
            connections = set(server.connections)
            self._spoken &= connections
            for connection in silent - self._spoken:
                connection.force_close()
            silent = connections - self._spoken

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._spoken.add(request.protocol)
        origin = request.headers.get("Origin")
        try:
            if refusal := self._refusal(request.headers.get("Host"), origin):
                metrics.FOREIGN_REQUESTS.inc()
                response: web.StreamResponse = _error(403, refusal)
            elif request.method == "OPTIONS" and origin and self._is_named(origin):
                response = web.Response(status=204, headers=PREFLIGHT)
            else:
                response = await handler(request)
        except web.HTTPMethodNotAllowed as error:
            response = _error(405, f"this path takes {', '.join(sorted(error.allowed_methods))}")
            response.headers["Allow"] = error.headers["Allow"]
        except web.HTTPNotFound:
            response = _error(404, "there is no such path: parse with POST /v1/parse")
        if not response.prepared:
            await self._send(request, response)
        return response

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(SAFETY)
        if (origin := request.headers.get("Origin")) and self._is_named(origin):
            response.headers.update({"Access-Control-Allow-Origin": origin, **CROSS_ORIGIN})

    async def _parse(self, request: web.Request) -> web.StreamResponse:
        account = self._gateway.buffers.http_account(partial(_hang_up, request))
        try:
            answer = await self._answer(request, account)
            if isinstance(answer, web.Response):
                return answer
            size = sum(map(len, answer.chunks))
            if size <= CHUNK_BYTES:
                response: web.StreamResponse = _response(b"".join(answer.chunks), answer.content_type)
                answer.chunks.clear()
            else:
                response = web.StreamResponse()
                response.content_type, response.charset, response.content_length = answer.content_type, "utf-8", size
            response.headers.update(answer.headers)
            await self._send(request, response, answer.chunks)
            return response
        finally:
            account.close()

    async def _answer(self, request: web.Request, account: Account) -> Answer | web.Response:
        """The response is an error."""
        job, outcome = None, "cancelled"
        try:
            check_key(request.headers.get("Authorization", ""), self._config.api_keys)
            order = read_body(await self._body(request))
            job = self._gateway.job(order.request, account)
            self._gateway.trace(job, "POST /v1/parse", request.headers)
            answer = order.join(await self._gateway.call(job))
            outcome = "ok"
            return answer
        except web.HTTPRequestEntityTooLarge:
            outcome = "invalid"
            return _error(413, f"the body is over the limit of {self._config.max_message_bytes:,} bytes")
        except Exception as error:
            failure = failure_of(error)
            outcome = failure.outcome
            return _error(STATUSES.get(outcome, 500), str(failure))
        finally:
            record("http", outcome, job)

    async def _body(self, request: web.Request) -> bytes:
        """Bodies share a budget while they arrive, from which a small one takes nothing."""
        limit, budget = self._config.max_message_bytes, self._gateway.buffers.for_bodies
        if (request.content_length or 0) > limit:
            raise web.HTTPRequestEntityTooLarge(limit, request.content_length or 0)
        chunks, size, taken = [], 0, 0
        try:
            async with asyncio.timeout(self._config.transfer_timeout):
                async for chunk in request.content.iter_any():
                    chunks.append(chunk)
                    if (size := size + len(chunk)) > limit:
                        raise web.HTTPRequestEntityTooLarge(limit, size)
                    if size > SMALL_BODY_BYTES and not request.content.is_eof():
                        if not budget.try_take(size - taken):
                            raise Failure("overloaded", "too many large requests are arriving: try again shortly")
                        taken = size
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            raise Failure("invalid", "the body is broken, or took too long to arrive") from None
        finally:
            budget.give_back(taken)
        return b"".join(chunks)

    async def _send(self, request: web.Request, response: web.StreamResponse, chunks: Sequence[bytes] = ()) -> None:
        """A client that does not read must not hold its answer in our memory for ever."""
        try:
            async with asyncio.timeout(self._config.transfer_timeout):
                await response.prepare(request)
                for chunk in _joined(chunks):
                    await response.write(chunk)
                await response.write_eof()
        except (TimeoutError, ConnectionError):
            _hang_up(request)

    async def _model(self, _: web.Request) -> web.Response:
        return _response(orjson.dumps(description(self._gateway.describe())), "application/json")

    async def _live(self, _: web.Request) -> web.Response:
        return _response(b"live\n", "text/plain")

    async def _ready(self, _: web.Request) -> web.Response:
        ready = self._gateway.ready
        return _response(b"ready\n" if ready else b"not ready\n", "text/plain", 200 if ready else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        page = await asyncio.to_thread(metrics.exposition)
        return web.Response(body=page, headers={"Content-Type": CONTENT_TYPE_LATEST})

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
    headers = ADVICE.get(status)
    return web.Response(body=body, status=status, content_type=content_type, charset="utf-8", headers=headers)


def _error(status: int, message: str) -> web.Response:
    return _response(orjson.dumps({"error": message}), "application/json", status)


def _joined(chunks: Sequence[bytes]) -> Iterator[bytes]:
    """The same bytes, in writes of about `CHUNK_BYTES`."""
    first = size = 0
    for stop, chunk in enumerate(chunks, 1):
        if (size := size + len(chunk)) >= CHUNK_BYTES or stop == len(chunks):
            yield b"".join(chunks[first:stop])
            first, size = stop, 0


def _hang_up(request: web.Request) -> None:
    if request.transport:
        request.transport.abort()
