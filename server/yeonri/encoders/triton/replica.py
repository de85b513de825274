"""One Triton server: its connection, its health, and the version on it that holds our model."""

import logging
import threading
from collections.abc import Callable
from typing import Any

import grpc

from yeonri.encoders import Trace
from yeonri.encoders.triton.messages import Messages
from yeonri.encoders.triton.tensors import MODEL_NAME, WRONG_MODEL
from yeonri.model.ragged import Ragged

log = logging.getLogger(__name__)

PROBE_SECONDS = 5.0
"""A server that cannot say in this time whether it is ready is taken for lost, with the calls that it holds."""
CALL_SECONDS = 30.0

_SERVICE = "/inference.GRPCInferenceService/"
_CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.enable_retries", 0),
    ("grpc.enable_http_proxy", 0),  # NO_PROXY lists names, and we dial the addresses behind them
    ("grpc.use_local_subchannel_pool", 1),
]
_KINDS = {
    grpc.StatusCode.UNAVAILABLE: "unavailable",
    grpc.StatusCode.CANCELLED: "unavailable",
    grpc.StatusCode.NOT_FOUND: "unavailable",
    grpc.StatusCode.DEADLINE_EXCEEDED: "timeout",
}


class CallFailed(Exception):
    """`kind` is unavailable, timeout, wrong_model, bad_reply or failed (the encoder raised an error)."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind

    @classmethod
    def of(cls, error: grpc.RpcError) -> "CallFailed":
        code = error.code()
        detail = error.details() or code.name
        # Triton itself refuses another model's shapes, as an invalid argument.
        is_wrong = WRONG_MODEL in detail or code == grpc.StatusCode.INVALID_ARGUMENT
        return cls("wrong_model" if is_wrong else _KINDS.get(code, "failed"), detail)


class Replica:
    """Any thread may call `encode` and `close`, and one calls `check`."""

    def __init__(
        self,
        address: str,
        host: str,
        credentials: grpc.ChannelCredentials | None,
        messages: Messages,
        on_error: Callable[[str], object],
    ) -> None:
        """`host` is the name that `address` was found under, which the server's certificate must hold."""
        self.address = address
        self.version: str | None = None
        """The pinned version. None while the server is down or serves another model."""
        self.failure: CallFailed | None = None
        """Why it is not pinned."""
        self._host, self._credentials, self._messages, self._on_error = host, credentials, messages, on_error
        self._doubted = self._closed = False
        self._lock = threading.Lock()
        self._channel = self._connect()

    def encode(self, features: Ragged, seconds: float, trace: Trace | None) -> Ragged:
        if (version := self.version) is None:  # since it was chosen
            raise CallFailed("unavailable", str(self.failure))
        try:
            return self._infer(features, version, min(seconds, CALL_SECONDS), trace)
        except CallFailed as failure:
            if failure.kind in ("timeout", "failed"):  # the batch or its deadline may be at fault: let a check decide
                self._doubted = True
            else:
                self._unpin(failure)
            self._on_error(failure.kind)
            raise

    def check(self) -> None:
        """Pin or unpin. A healthy server is only asked whether it is ready, which does not wait in its queue."""
        pinned = self.version
        try:
            if pinned is None or self._doubted or not self._ask("ModelReady", pinned).ready:
                self._doubted = False
                version = self._find_version()
                if version != pinned:
                    log.info("Triton at %s serves the model as version %s", self.address, version)
                with self._lock:
                    self.version, self.failure = version, None
        except CallFailed as failure:
            if self._is_news(failure):
                self._on_error(failure.kind)
            self._unpin(failure)

    def close(self) -> None:
        with self._lock:
            self._closed, self.version = True, None
        self._channel.close()

    def _connect(self) -> grpc.Channel:
        if self._credentials is None:
            return grpc.insecure_channel(self.address, _CHANNEL)
        return grpc.secure_channel(self.address, self._credentials, [*_CHANNEL, ("grpc.default_authority", self._host)])

    def _abandon_calls(self) -> None:
        """Closing their channel ends the calls that a lost server holds, and they go to another replica."""
        with self._lock:
            lost = self._channel
            if not self._closed:
                self._channel = self._connect()
        lost.close()

    def _call(self, method: str, request: bytes, seconds: float, trace: Trace | None = None) -> bytes:
        try:
            call = self._channel.unary_unary(_SERVICE + method)
            return call(request, timeout=seconds, metadata=tuple(trace.items()) if trace else None)
        except grpc.RpcError as error:
            raise CallFailed.of(error) from None
        except ValueError as error:  # the channel has just been closed
            raise CallFailed("unavailable", str(error)) from None

    def _ask(self, method: str, version: str = "") -> Any:
        request = getattr(self._messages.types, f"{method}Request")(name=MODEL_NAME, version=version)
        try:
            reply = self._call(method, request.SerializeToString(), PROBE_SECONDS)
        except CallFailed as failure:
            if failure.kind == "timeout":
                self._abandon_calls()
            raise
        try:
            return self._messages.read(f"{method}Response", reply)
        except ValueError as error:
            raise CallFailed("bad_reply", str(error)) from None

    def _find_version(self) -> str:
        """The newest version that accepts our content hash and answers with it."""
        versions = filter(str.isdecimal, self._ask("ModelMetadata").versions)
        failure = CallFailed("unavailable", "no version of the model is loaded")
        for version in sorted(versions, key=int, reverse=True):
            try:
                self._infer(self._messages.no_features, version, CALL_SECONDS)
                return version
            except CallFailed as error:
                failure = error
        raise failure

    def _infer(self, features: Ragged, version: str, seconds: float, trace: Trace | None = None) -> Ragged:
        reply = self._call("ModelInfer", self._messages.request(features, version), seconds, trace)
        try:
            return self._messages.scores(reply, features)
        except ValueError as error:
            raise CallFailed("bad_reply", str(error)) from None

    def _unpin(self, failure: CallFailed) -> None:
        with self._lock:
            if self._is_news(failure):
                log.warning("Triton at %s is not used (%s): %s", self.address, failure.kind, failure)
            # A copy without the traceback, which holds the batch.
            self.version, self.failure = None, CallFailed(failure.kind, str(failure))

    def _is_news(self, failure: CallFailed) -> bool:
        return not self._closed and (self.failure is None or self.failure.kind != failure.kind)
