"""An OTLP receiver on loopback, over HTTP and gRPC."""

import base64
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def _from_json(body):
    """As Triton sends it. OTLP's JSON has its ids in hexadecimal, where protobuf's has base64."""

    def with_ids(fields):
        ids = (name for name in ("traceId", "spanId", "parentSpanId") if name in fields)
        return fields | {name: base64.b64encode(bytes.fromhex(fields[name])).decode() for name in ids}

    request = json_format.ParseDict(json.loads(body, object_hook=with_ids), ExportTraceServiceRequest(), True)
    return request.SerializeToString()


class Receiver:
    def __init__(self):
        self._exports = exports = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                if found := self.path == "/v1/traces":
                    exports.append(_from_json(body) if "json" in self.headers["Content-Type"] else body)
                self.send_response(200 if found else 404)
                self.send_header("Content-Length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._grpc = grpc.server(ThreadPoolExecutor(1))
        methods = {"Export": grpc.unary_unary_rpc_method_handler(lambda body, _: exports.append(body) or b"")}
        service = "opentelemetry.proto.collector.trace.v1.TraceService"
        self._grpc.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, methods)])
        self.http_url = f"http://127.0.0.1:{self._http.server_port}"
        self.grpc_url = f"http://127.0.0.1:{self._grpc.add_insecure_port('127.0.0.1:0')}"

    @property
    def data(self):
        """All that has come. Messages laid end to end are one message."""
        return b"".join(self._exports)

    def trace(self, number):
        """The spans of one trace, in the order of their arrival."""
        resources = ExportTraceServiceRequest.FromString(self.data).resource_spans
        spans = (span for resource in resources for scope in resource.scope_spans for span in scope.spans)
        return [span for span in spans if int.from_bytes(span.trace_id) == number]

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, daemon=True).start()
        self._grpc.start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        self._grpc.stop(None)
