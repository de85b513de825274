"""The gRPC ports."""

from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from yeonri.errors import YeonriError
from yeonri.gateway.config import LIVENESS, Config, shares_ports
from yeonri.gateway.core import Gateway
from yeonri.gateway.intake import WINDOW_BYTES
from yeonri.gateway.service import SERVICE, ParserService

CALLS_BESIDE_STREAMS = 16_384
"""One connection may have this many more calls open than `max_streams`. It is high, because calls that wait in the
client can end as UNAVAILABLE."""
NEVER = 2**30


class RpcPorts:
    """The parsing port, and the probe port if there is one."""

    def __init__(self, gateway: Gateway) -> None:
        config, service = gateway.config, ParserService(gateway)
        self._health = health.aio.HealthServicer()
        self._parsing = self._server(config, config.port, _credentials(config), SERVICE)
        self._probes = None if config.probe_port is None else self._server(config, config.probe_port, None)
        self._parsing.add_generic_rpc_handlers([service.handlers()])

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
        "grpc.so_reuseport": int(shares_ports()),
        # gRPC ends the whole stream over a message that it refuses, so we answer those that are only a little large.
        "grpc.max_receive_message_length": 2 * config.max_message_bytes,
        # Calls beyond this many wait in the client, where they cost us no memory.
        "grpc.max_concurrent_streams": config.max_streams + CALLS_BESIDE_STREAMS,
        # gRPC would end calls that wait for the event loop with CANCELLED, which tells a caller nothing.
        "grpc.server.max_pending_requests": NEVER,
        "grpc.server.max_pending_requests_hard_limit": NEVER,
        "grpc.server_max_unrequested_time_in_server": 3600,
        "grpc.server_handshake_timeout_ms": round(1000 * config.transfer_timeout / 2),
        # A fixed window: left to grow, it would let each stalled stream park megabytes here.
        "grpc.http2.bdp_probe": 0,
        "grpc.http2.lookahead_bytes": WINDOW_BYTES,
        # Pings find clients that vanished, and clients may ping us for the same reason.
        "grpc.keepalive_time_ms": 60_000,
        "grpc.keepalive_permit_without_calls": 1,
        "grpc.http2.min_ping_interval_without_data_ms": 5000,
    }
    if config.max_connection_age:
        options["grpc.max_connection_age_ms"] = min(round(1000 * config.max_connection_age), NEVER)
    return list(options.items())
