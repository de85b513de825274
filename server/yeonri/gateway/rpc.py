"""The gRPC ports."""

from typing import Any, TypeAlias

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from yeonri.errors import InputError, YeonriError
from yeonri.gateway import wire
from yeonri.gateway.config import LIVENESS, Config
from yeonri.gateway.core import Gateway, record
from yeonri.gateway.failures import Failure, failure_of
from yeonri.gateway.jobs import Job
from yeonri.gateway.stream import Entry, Stream
from yeonri.v1 import parser_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["ParserService"].full_name
MAX_PENDING_CALLS = 4096
CODES = {
    "invalid": grpc.StatusCode.INVALID_ARGUMENT,
    "unauthenticated": grpc.StatusCode.UNAUTHENTICATED,
    "overloaded": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "unavailable": grpc.StatusCode.UNAVAILABLE,
    "expired": grpc.StatusCode.DEADLINE_EXCEEDED,
    "cancelled": grpc.StatusCode.CANCELLED,
    "internal": grpc.StatusCode.INTERNAL,
}

Context: TypeAlias = grpc.aio.ServicerContext


class ParserService:
    """Its handlers take and give bytes, so that a message that does not decode fails alone."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._labels = wire.label_tables(gateway.pipeline)

    async def parse(self, data: bytes, context: Context) -> bytes:
        job, outcome = None, "cancelled"
        try:
            self._authenticate(context)
            message = wire.read_message(data)
            job = self._job(message, len(data), context)
            pieces = await self._gateway.call(job)
            outcome = "ok"
            return wire.reply(message.id, self._labels[job.options.scheme], pieces)
        except Exception as error:
            failure = failure_of(error)
            outcome = failure.outcome
            return _refuse(context, failure)
        finally:
            record("unary", outcome, job)

    async def parse_stream(self, _: object, context: Context) -> None:
        async def read() -> Entry | None:
            if (data := await context.read()) is grpc.aio.EOF:
                return None
            request_id = ""
            try:
                message = wire.read_message(data)
                request_id = message.id
                return request_id, self._job(message, len(data), context)
            except Exception as error:
                return request_id, failure_of(error)

        async def write(request_id: str, job: Job | None, result: list[bytes] | Failure) -> None:
            if isinstance(result, Failure):
                await context.write(wire.error_reply(request_id, CODES[result.outcome].value[0], str(result)))
            elif job:
                await context.write(wire.reply(request_id, self._labels[job.options.scheme], result))

        try:
            self._authenticate(context)
            await Stream(self._gateway, read, write).run()
        except Failure as failure:
            if failure.outcome == "unauthenticated":
                record("stream", failure.outcome, None)
            _refuse(context, failure)
        except grpc.aio.InternalError:
            pass  # how a write to a client that has gone fails

    async def get_model(self, _: bytes, context: Context) -> bytes:
        return pb.GetModelResponse(**self._gateway.describe()).SerializeToString()

    def _authenticate(self, context: Context) -> None:
        if self._gateway.config.api_keys:
            self._gateway.authenticate(dict(context.invocation_metadata()).get("authorization", ""))

    def _job(self, message: pb.ParseRequest, size: int, context: Context) -> Job:
        if size > (limit := self._gateway.config.max_message_bytes):
            raise InputError(f"the message has {size:,} bytes, over the limit of {limit:,}")
        return self._gateway.job(wire.request_of(message), context.time_remaining())


def _refuse(context: Context, failure: Failure) -> bytes:
    context.set_code(CODES[failure.outcome])
    context.set_details(str(failure))
    return b""


class RpcPorts:
    """The parsing port, and the probe port if there is one."""

    def __init__(self, gateway: Gateway) -> None:
        config, service = gateway.config, ParserService(gateway)
        self._health = health.aio.HealthServicer()
        self._parsing = self._server(config, config.port, _credentials(config), SERVICE)
        self._probes = None if config.probe_port is None else self._server(config, config.probe_port, None)
        handlers = {
            "Parse": grpc.unary_unary_rpc_method_handler(service.parse),
            "ParseStream": grpc.stream_stream_rpc_method_handler(service.parse_stream),
            "GetModel": grpc.unary_unary_rpc_method_handler(service.get_model),
        }
        self._parsing.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, handlers)])

    async def start(self, ready: bool) -> None:
        await self._health.set(LIVENESS, health_pb2.HealthCheckResponse.SERVING)
        await self.set_ready(ready)
        await self._parsing.start()
        if self._probes:
            await self._probes.start()

    async def set_ready(self, ready: bool) -> None:
        for service in ("", SERVICE):
            await self._health.set(service, "SERVING" if ready else "NOT_SERVING")

    async def stop_parsing(self, grace: float) -> None:
        """Stop listening, and send clients elsewhere. Calls that are still open after `grace` are cancelled."""
        await self._parsing.stop(grace)

    async def stop_probes(self) -> None:
        if self._probes:
            await self._probes.stop(None)

    def _server(self, config: Config, port: int, credentials: Any, *services: str) -> grpc.aio.Server:
        server = grpc.aio.server(options=_options(config))
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        reflection.enable_server_reflection([*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
        try:
            if credentials:
                server.add_secure_port(config.address(port), credentials)
            else:
                server.add_insecure_port(config.address(port))
        except RuntimeError:
            raise YeonriError(f"cannot listen on {config.address(port)}") from None
        return server


def _credentials(config: Config) -> grpc.ServerCredentials | None:
    if not (config.tls_cert and config.tls_key):
        return None
    authority = config.tls_client_ca.read_bytes() if config.tls_client_ca else None
    pair = config.tls_key.read_bytes(), config.tls_cert.read_bytes()
    return grpc.ssl_server_credentials([pair], authority, require_client_auth=authority is not None)


def _options(config: Config) -> list[tuple[str, int]]:
    options = {
        "grpc.so_reuseport": 1,
        # gRPC ends the whole stream over a message that it refuses, so we answer those that are only a little large.
        "grpc.max_receive_message_length": 2 * config.max_message_bytes,
        # gRPC cancels calls once this many wait for the event loop. A mere burst passes its default of 1,000.
        "grpc.server.max_pending_requests": MAX_PENDING_CALLS,
        "grpc.server.max_pending_requests_hard_limit": MAX_PENDING_CALLS,
        # A fixed window: left to grow, it would let each stalled stream park megabytes here.
        "grpc.http2.bdp_probe": 0,
        "grpc.http2.lookahead_bytes": 128 << 10,
        # Pings find clients that vanished, and clients may ping us for the same reason.
        "grpc.keepalive_time_ms": 60_000,
        "grpc.keepalive_permit_without_calls": 1,
        "grpc.http2.min_ping_interval_without_data_ms": 5000,
    }
    if config.max_connection_age:
        options["grpc.max_connection_age_ms"] = min(round(1000 * config.max_connection_age), 2**30)
    return list(options.items())
