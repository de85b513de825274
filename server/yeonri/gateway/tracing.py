"""OpenTelemetry spans, off until an endpoint is given. They hold counts and options, never a text, id or key."""

import importlib.util
import logging
import os
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from yeonri import __version__
from yeonri.errors import InputError

log = logging.getLogger(__name__)

ENDPOINT, TRACES_ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"
OTLP_GRPC_PORT = 4317
FLUSH_SECONDS = 3.0


def configure(endpoint: str | None) -> bool:
    """Whether to trace. `endpoint` is the flag's, which stands in for OpenTelemetry's own variables."""
    installed = _installed()
    if endpoint:
        if not endpoint.startswith(("http://", "https://")):
            raise InputError("--otlp-endpoint takes a URL, such as http://localhost:4318")
        if not installed:
            raise InputError('--otlp-endpoint needs OpenTelemetry: in the checkout, run pip install ".[tracing]"')
        os.environ.pop(TRACES_ENDPOINT, None)
        os.environ[ENDPOINT] = endpoint
        return True
    if not _endpoint() or os.environ.get("OTEL_TRACES_EXPORTER") == "none":
        return False
    if not installed:  # a cluster may set the variable for every pod, so this is no reason to stop
        log.warning('an OTLP endpoint is set, but tracing needs pip install ".[tracing]"')
    return installed


class Span:
    """Times are on the clock of `time.monotonic`."""

    def __init__(self, tracer: Any, span: Any) -> None:
        self._tracer = tracer
        self._span = span

    @property
    def recorded(self) -> bool:
        return bool(self._span.get_span_context().trace_flags.sampled)

    def child(self, name: str, started: float, **attributes: Any) -> "Span":
        from opentelemetry.trace import set_span_in_context

        context, start = set_span_in_context(self._span), _epoch_nanoseconds(started)
        return Span(
            self._tracer, self._tracer.start_span(name, context, attributes=_named(attributes), start_time=start)
        )

    def headers(self) -> dict[str, str]:
        """What makes another service's spans children of this one."""
        from opentelemetry.trace import set_span_in_context

        carrier: dict[str, str] = {}
        _propagator().inject(carrier, set_span_in_context(self._span))
        return carrier

    def end(self, *, failed: bool = False, **attributes: Any) -> None:
        from opentelemetry.trace import StatusCode

        self._span.set_attributes(_named(attributes))
        if failed:
            self._span.set_status(StatusCode.ERROR)
        self._span.end()


class Tracer:
    """One for each worker. It starts a thread, so it is made after the fork."""

    def __init__(self) -> None:
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        resource = Resource.create({"service.version": __version__})
        if str(resource.attributes["service.name"]).startswith("unknown_service"):
            resource = resource.merge(Resource({"service.name": "yeonri"}))
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(_exporter()))
        self._tracer = self._provider.get_tracer("yeonri", __version__)

    def request(self, name: str, headers: Mapping[str, Any], **attributes: Any) -> Span:
        """A request's span, under the one that its `traceparent` names."""
        from opentelemetry.trace import SpanKind

        # Not `tracestate`: it is a caller's own text, which OpenTelemetry logs when it is malformed.
        parent = _propagator().extract({"traceparent": headers.get("traceparent", "")})
        return Span(self._tracer, self._tracer.start_span(name, parent, SpanKind.SERVER, _named(attributes)))

    def close(self) -> None:
        """Send the last spans. A collector that is down does not hold up the exit."""
        closing = threading.Thread(target=self._provider.shutdown, daemon=True)
        closing.start()
        closing.join(FLUSH_SECONDS)


def _installed() -> bool:
    try:
        return all(importlib.util.find_spec(f"opentelemetry.{name}") for name in ("sdk", "exporter.otlp"))
    except ModuleNotFoundError:
        return False


def _endpoint() -> str:
    return os.environ.get(TRACES_ENDPOINT) or os.environ.get(ENDPOINT, "")


def _exporter() -> Any:
    protocol = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
    if protocol == "grpc" or (not protocol and urlsplit(_endpoint()).netloc.endswith(f":{OTLP_GRPC_PORT}")):
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc

        return over_grpc.OTLPSpanExporter()
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http

    return over_http.OTLPSpanExporter()


def _propagator() -> Any:
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator()


def _named(attributes: dict[str, Any]) -> dict[str, Any]:
    return {f"yeonri.{name}": value for name, value in attributes.items()}


def _epoch_nanoseconds(moment: float) -> int:
    return time.time_ns() - round(1e9 * (time.monotonic() - moment))
