"""Starting a gateway: claim the ports, load and warm up, and only then listen."""

import logging
import os
import signal
import socket
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from ipaddress import ip_address
from typing import Any

from yeonri.errors import InputError, YeonriError
from yeonri.gateway import logs, tracing
from yeonri.gateway.access import Sites
from yeonri.gateway.config import Config, shares_ports

log = logging.getLogger(__name__)

PORTS = ("port", "http_port", "probe_port")


def launch(config: Config) -> None:
    """Serve until SIGTERM or SIGINT."""
    started = time.monotonic()
    _check_platform(config)
    logs.configure(config.log_level)
    config = replace(config, traced=tracing.configure(config.otlp_endpoint))
    with ExitStack() as stack:
        _exit_at_once_on_signals(stack)
        config = _reserve(config, stack)
        if not (ip_address(config.host).is_loopback or config.api_keys or config.tls_client_ca or config.no_api_key):
            raise InputError(
                f"anyone who can reach {config.host} could parse: give keys with --api-key-file or YEONRI_API_KEY, "
                "or say that you mean it with --no-api-key (YEONRI_NO_API_KEY=1)"
            )
        Sites(config)  # a misspelt one is reported before the wait
        os.environ.pop("PROMETHEUS_MULTIPROC_DIR", None)
        if config.workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="yeonri-"))

        # prometheus_client reads that variable when it is first imported.
        from yeonri.gateway.engine import load_pipeline
        from yeonri.gateway.http import tls_context
        from yeonri.gateway.supervisor import Supervisor
        from yeonri.gateway.worker import run_worker

        tls_context(config)  # bad files are reported before the wait
        log.info("warming up")
        pipeline = load_pipeline(config)
        _check_free(config)  # another gateway may have begun to listen meanwhile

        def announce() -> None:
            page = f"{'https' if config.tls_cert else 'http'}://{config.address(config.http_port)}/"
            fields = {"host": config.host, **_ports(config), "page": page, "workers": config.workers}
            log.info("listening", extra={"fields": fields | {"seconds": round(time.monotonic() - started, 1)}})

        if config.workers == 1:
            run_worker(pipeline, config, announce)
        else:
            Supervisor(pipeline, config).run(announce)


def _check_platform(config: Config) -> None:
    if sys.platform == "win32":
        raise YeonriError(
            "the gateway does not run on Windows: use WSL or the container image. "
            "The library, `yeonri parse` and the clients do not need it"
        )
    if config.workers > 1 and not shares_ports():
        raise InputError("--workers needs Linux, which spreads a port's connections over processes: leave it at 1")


def _exit_at_once_on_signals(stack: ExitStack) -> None:
    """Until we listen there is nothing to drain. An exception would be lost inside the compiler's callbacks."""

    def leave(*_: object) -> None:
        stack.close()
        os._exit(0)

    signal.signal(signal.SIGTERM, leave)
    signal.signal(signal.SIGINT, leave)


def _ports(config: Config) -> dict[str, int]:
    return {name: port for name in PORTS if (port := getattr(config, name)) is not None}


def _reserve(config: Config, stack: ExitStack) -> Config:
    """Settle the address and every port, and hold the ports so that no outgoing connection takes one.

    Workers share a port through SO_REUSEPORT, which would as readily share it with another gateway. So we first bind
    without that option, which fails if anyone is listening. Only Linux allows that bind beside a port that is
    merely held, so elsewhere no port is held or shared.
    """
    try:
        found = socket.getaddrinfo(config.host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on host {config.host!r}: {error}") from None
    address = str(min(found)[4][0])  # IPv4 if the name has both
    config = replace(config, host=address, host_name=config.host)
    with ExitStack() as alone:
        sockets = {
            name: alone.enter_context(_bind(config, port, shared=False)) for name, port in _ports(config).items()
        }
        ports: dict[str, Any] = {name: bound.getsockname()[1] for name, bound in sockets.items()}
    if len(set(ports.values())) < len(ports):
        raise InputError("--port, --http-port and --probe-port must differ")
    for port in ports.values() if shares_ports() else ():
        stack.enter_context(_bind(config, port, shared=True))
    return replace(config, **ports)


def _check_free(config: Config) -> None:
    for port in _ports(config).values():
        _bind(config, port, shared=False).close()


def _bind(config: Config, port: int, *, shared: bool) -> socket.socket:
    bound = socket.socket(socket.AF_INET6 if ":" in config.host else socket.AF_INET)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, shared)
    try:
        bound.bind((config.host, port))
    except OSError as error:
        bound.close()
        raise YeonriError(f"cannot listen on {config.address(port)}: {error.strerror}") from None
    return bound
