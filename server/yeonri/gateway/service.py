"""The methods of `ParserService`. They take and give bytes, so that a message that does not decode fails alone."""

import asyncio
from functools import partial
from typing import Any, TypeAlias

import grpc

from yeonri.errors import InputError
from yeonri.gateway import wire
from yeonri.gateway.access import check_key
from yeonri.gateway.core import Gateway, record
from yeonri.gateway.failures import Failure, failure_of
from yeonri.gateway.intake import WINDOW_BYTES
from yeonri.gateway.jobs import PIECE_BYTES, Job
from yeonri.gateway.stream import Entry, Stream
from yeonri.v1 import parser_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["ParserService"].full_name
SIZE_HINT = "yeonri-message-bytes"
"""Metadata in which a stream may say how large its first message is, at most."""
UNCOUNTED_BYTES = 4096
"""A message up to this size costs less than its stream does, so only admission counts it."""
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
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._labels = wire.label_tables(gateway.pipeline)

    def handlers(self) -> grpc.GenericRpcHandler:
        # On the wire a unary call is a stream of one message. Taking it as that leaves it to us when to read.
        methods = {
            "Parse": grpc.stream_unary_rpc_method_handler(self.parse),
            "ParseStream": grpc.stream_stream_rpc_method_handler(self.parse_stream),
            "GetModel": grpc.stream_unary_rpc_method_handler(self.get_model),
        }
        return grpc.method_handlers_generic_handler(SERVICE, methods)

    async def parse(self, _: object, context: Context) -> bytes:
        job, outcome = None, "cancelled"
        try:
            call = _Call(self._gateway, self._labels, context, streamed=False)
            request_id, pending = await call.read_only_message()
            if isinstance(pending, Failure):
                outcome = pending.outcome
                return _refuse(context, pending)
            job = pending
            reply = call.reply(request_id, job, await self._gateway.call(job))
            outcome = "ok"
            return reply
        except Exception as error:
            failure = failure_of(error)
            outcome = failure.outcome
            return _refuse(context, failure)
        finally:
            record("unary", outcome, job)

    async def parse_stream(self, _: object, context: Context) -> None:
        try:
            call = _Call(self._gateway, self._labels, context, streamed=True)
            await Stream(self._gateway, call.read, call.write).run()
        except Failure as failure:
            if failure.outcome == "unauthenticated":
                record("stream", failure.outcome, None)
            _refuse(context, failure)
        except grpc.aio.InternalError:
            pass  # how a write to a client that has gone fails

    async def get_model(self, _: object, context: Context) -> bytes:
        return pb.GetModelResponse(**self._gateway.describe()).SerializeToString()


class _Call:
    """A unary call or a stream: its key, its messages, and the memory that they take."""

    def __init__(self, gateway: Gateway, labels: dict[str | None, bytes], context: Context, *, streamed: bool) -> None:
        self._gateway, self._labels, self._context = gateway, labels, context
        self._name = f"{SERVICE}/{'ParseStream' if streamed else 'Parse'}"
        self._metadata: dict[str, Any] = dict(context.invocation_metadata())
        self._account = gateway.buffers.grpc_account(context.peer(), streamed=streamed)
        self._limit = gateway.config.max_message_bytes
        self._unread = WINDOW_BYTES
        """The most that gRPC would throw away if the call ended now."""
        hint = self._metadata.get(SIZE_HINT, "")
        self._expected = min(int(hint), self._limit) if hint.isdecimal() and len(hint) < 12 else self._limit
        context.add_done_callback(self._close)
        check_key(self._metadata.get("authorization", ""), gateway.config.api_keys)

    async def read_only_message(self) -> Entry:
        data = await self._gateway.buffers.for_calls.read(self._expected, self._receive_in_time, self._account.flowing)
        if data is None:
            raise InputError("the call has no message")
        self._unread = 0
        return self._entry(data)

    async def read(self) -> Entry | None:
        """The stream's next request. A message is expected to be as large as the one before it."""
        intake = self._gateway.buffers.for_streams
        if self._expected > WINDOW_BYTES:
            data = await intake.read(self._expected, self._receive, self._account.flowing)
        else:
            data = await self._receive()
        if data is None:
            return None
        self._expected = size = len(data)
        request_id, pending = self._entry(data, overrun=size > WINDOW_BYTES and intake.overrun)
        if isinstance(pending, Failure):
            self._account.add(PIECE_BYTES)
        elif size > WINDOW_BYTES:
            intake.keep(size)
            pending.on_release.append(partial(intake.give_back, size))
        return request_id, pending

    async def write(self, request_id: str, job: Job | None, result: list[bytes] | Failure) -> None:
        if isinstance(result, Failure):
            await self._context.write(wire.error_reply(request_id, CODES[result.outcome].value[0], str(result)))
        elif job:
            await self._context.write(self.reply(request_id, job, result))
        self._account.add(-(job.reply_bytes if job else PIECE_BYTES))

    def reply(self, request_id: str, job: Job, pieces: list[bytes]) -> bytes:
        data = wire.reply(request_id, self._labels[job.options.scheme], pieces)
        job.reply_bytes += len(data)  # gRPC's copy
        self._account.add(len(data))
        return data

    def _close(self, _: object) -> None:
        self._account.delivered(self._unread)
        self._account.close()
        del self._context  # it holds this method, and the cycle would keep gRPC's buffers until a collection

    async def _receive(self) -> bytes | None:
        self._unread = 2 * self._limit
        data = await self._context.read()
        if data is grpc.aio.EOF:
            self._unread = 0
            return None
        self._unread = WINDOW_BYTES
        self._account.delivered(len(data))
        return bytes(data)

    async def _receive_in_time(self) -> bytes | None:
        try:
            async with asyncio.timeout(self._gateway.config.transfer_timeout):
                return await self._receive()
        except TimeoutError:
            raise Failure("expired", "the message took too long to arrive") from None

    def _entry(self, data: bytes, *, overrun: bool = False) -> Entry:
        request_id = ""
        try:
            message = wire.read_message(data)
            request_id = message.id
            if len(data) > self._limit:
                raise InputError(f"the message has {len(data):,} bytes, over the limit of {self._limit:,}")
            if overrun:
                raise Failure("overloaded", "too many large messages are waiting: send this one again shortly")
            job = self._gateway.job(wire.request_of(message, data), self._account, self._context.time_remaining())
        except Exception as error:
            return request_id, failure_of(error)
        if len(data) > UNCOUNTED_BYTES:
            self._account.add(len(data))
            job.on_release.append(partial(self._account.add, -len(data)))
        self._gateway.trace(job, self._name, self._metadata)
        return request_id, job


def _refuse(context: Context, failure: Failure) -> bytes:
    context.set_code(CODES[failure.outcome])
    context.set_details(str(failure))
    return b""
