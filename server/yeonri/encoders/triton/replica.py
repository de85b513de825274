"""One Triton server: its connection, its health, and the version on it that holds our model."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import grpc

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
    def of(cls, error: grpc.aio.AioRpcError) -> "CallFailed":
        detail = error.details() or error.code().name
        return cls("wrong_model" if WRONG_MODEL in detail else _KINDS.get(error.code(), "failed"), detail)


class Replica:
    def __init__(
        self,
        address: str,
        host: str,
        credentials: grpc.ChannelCredentials | None,
        messages: Messages,
        handshake: Ragged,
        on_error: Callable[[str], None],
    ) -> None:
        """`host` is the name that `address` was found under, which the server's certificate must hold."""
        self.address = address
        self.version: str | None = None
        """The pinned version. None while the server is down or serves another model."""
        self.failure: CallFailed | None = None
        """Why it is not pinned."""
        self._messages, self._handshake, self._on_error = messages, handshake, on_error
        self._doubted = False
        self._calls: set[grpc.aio.UnaryUnaryCall] = set()
        if credentials is None:
            self._channel = grpc.aio.insecure_channel(address, _CHANNEL)
        else:
            self._channel = grpc.aio.secure_channel(address, credentials, [*_CHANNEL, ("grpc.default_authority", host)])
        self._infer = self._channel.unary_unary(_SERVICE + "ModelInfer")

    @property
    def load(self) -> int:
        return len(self._calls)

    async def encode(self, features: Ragged, seconds: float) -> Ragged:
        assert self.version is not None
        try:
            return await self._call(features, self.version, min(seconds, CALL_SECONDS))
        except CallFailed as failure:
            if failure.kind in ("timeout", "failed"):  # the batch or its deadline may be at fault: let a check decide
                self._doubted = True
            else:
                self._unpin(failure)
            self._on_error(failure.kind)
            raise

    async def check(self) -> None:
        """Pin or unpin. A healthy server is only asked whether it is ready, which does not wait in its queue."""
        try:
            if self.version is None or self._doubted or not (await self._ask("ModelReady", self.version)).ready:
                self._doubted = False
                version = await self._find_version()
                if version != self.version:
                    log.info("Triton at %s serves the model as version %s", self.address, version)
                self.version, self.failure = version, None
        except grpc.aio.AioRpcError as error:
            self._fail_check(CallFailed.of(error))
            if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                for call in list(self._calls):
                    call.cancel()
        except CallFailed as failure:
            self._fail_check(failure)

    async def close(self) -> None:
        self.version = None
        await self._channel.close()

    async def _ask(self, method: str, version: str = "") -> Any:
        request = getattr(self._messages.types, f"{method}Request")(name=MODEL_NAME, version=version)
        reply = await self._channel.unary_unary(_SERVICE + method)(request.SerializeToString(), timeout=PROBE_SECONDS)
        return getattr(self._messages.types, f"{method}Response").FromString(reply)

    async def _find_version(self) -> str:
        """The newest version that accepts our content hash and answers with it."""
        versions = (await self._ask("ModelMetadata")).versions
        failure = CallFailed("unavailable", "no version of the model is loaded")
        for version in sorted(versions, key=int, reverse=True):
            try:
                await self._call(self._handshake, version, CALL_SECONDS)
                return version
            except CallFailed as error:
                failure = error
        raise failure

    async def _call(self, features: Ragged, version: str, seconds: float) -> Ragged:
        call = self._infer(self._messages.request(features, version), timeout=seconds)
        self._calls.add(call)
        try:
            return self._messages.scores(await call, features)
        except grpc.aio.AioRpcError as error:
            failure = CallFailed.of(error)
            if error.code() == grpc.StatusCode.INVALID_ARGUMENT:  # Triton itself refuses another model's shapes
                failure.kind = "wrong_model"
            raise failure from None
        except ValueError as error:
            raise CallFailed("bad_reply", str(error)) from None
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task is None or task.cancelling():
                raise
            raise CallFailed("unavailable", "the server stopped answering") from None  # `check` or `close` did it
        finally:
            self._calls.discard(call)

    def _unpin(self, failure: CallFailed) -> None:
        if self._is_news(failure):
            log.warning("Triton at %s is not used (%s): %s", self.address, failure.kind, failure)
        self.version, self.failure = None, CallFailed(failure.kind, str(failure))  # no traceback: it holds the batch

    def _fail_check(self, failure: CallFailed) -> None:
        if self._is_news(failure):
            self._on_error(failure.kind)
        self._unpin(failure)

    def _is_news(self, failure: CallFailed) -> bool:
        return self.failure is None or self.failure.kind != failure.kind
