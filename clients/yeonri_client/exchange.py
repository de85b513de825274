"""One long job: items in, spread over several streams, sent again until answered, and results out in order."""

import os
import random
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import grpc

from yeonri.options import Overrides
from yeonri.v1 import parser_pb2 as pb
from yeonri_client.channels import ServerError
from yeonri_client.connections import CODES, RETRYABLE, Connections
from yeonri_client.messages import Item, Message, kind_of, size_of

MESSAGE_SIZE = 16_000
"""In characters. No gateway's limit is below this many in bytes, so only a lone item can be too large."""
STREAM_MESSAGES = 8
"""Unanswered messages on one stream."""
TOO_LARGE = "the text is too large for one message"
SIZE_HINT = "yeonri-message-bytes"
"""Tells the gateway what room a stream's first message needs, so that a small one need not wait behind large ones."""


@dataclass(slots=True)
class _Stream:
    expires: float
    unanswered: deque[Message] = field(default_factory=deque)
    call: grpc.Future | None = None
    over: bool = False


class Exchange:
    """A message is sent as soon as a stream has room, so it fills up only while they are all busy.

    `wake` is called, on any thread, whenever `full` or `pop` may have changed.
    """

    def __init__(self, connections: Connections, overrides: Overrides, wake: Callable[[], None] | None = None) -> None:
        self._connections = connections
        self._overrides = overrides
        self._wake = wake
        self._process = os.getpid()
        lock = threading.RLock()
        self._changed = threading.Condition(lock)
        """For the caller, the input's thread, and streams that have no room."""
        self._sendable = threading.Condition(lock)
        """For streams that have room. A new message wakes just one of them."""
        self._ordered: deque[Message] = deque()
        self._unsent: deque[Message] = deque()
        self._filling: Message | None = None
        self._streams: dict[int, _Stream] = {}
        self._size = 0
        self._window = len(connections.addresses) * STREAM_MESSAGES * MESSAGE_SIZE
        self._ended = self._closed = False
        for channel in random.sample(range(len(connections.addresses)), len(connections.addresses)):
            threading.Thread(target=self._run, args=(channel,), daemon=True).start()

    @property
    def full(self) -> bool:
        return self._size >= self._window and not self._closed

    @property
    def finished(self) -> bool:
        return self._ended and not self._ordered

    def put(self, item: Item) -> None:
        kind, size = kind_of(item), size_of(item)
        with self._changed:
            message = self._filling
            if message is None or message.kind != kind or message.size + size > MESSAGE_SIZE:
                message = self._filling = Message(kind)
                self._ordered.append(message)
                self._unsent.append(message)
                self._sendable.notify()
            message.items.append(item)
            message.size += size
            self._size += size

    def end(self, error: Exception | None = None) -> None:
        """No more items. An error is raised once the results before it have been taken."""
        with self._changed:
            if error:
                self._ordered.append(Message("", outcome=error))
            self._ended = True
            self._notify()

    def feed(self, items: Iterable[Item]) -> None:
        """Read `items` on a thread of their own, so that waiting for one never holds up results."""

        def run() -> None:
            failure: Exception | None = RuntimeError("the input ended its thread")
            try:
                for item in items:
                    self.put(item)
                    if self.full:
                        with self._changed:
                            self._changed.wait_for(lambda: not self.full)
                    if self._closed:
                        break
                failure = None
            except Exception as error:
                failure = error
            finally:
                self.end(failure)

        threading.Thread(target=run, daemon=True).start()

    def pop(self, *, wait: bool) -> Message | None:
        """The next message in order, if it is answered. With `wait`, None means that there are no more."""
        if os.getpid() != self._process:  # its threads stayed in the parent
            raise ServerError("a job cannot go on in a forked process: call the client again there")
        with self._changed:
            while not (self._ordered and self._ordered[0].outcome is not None):
                if self.finished or not wait:
                    return None
                self._changed.wait()
            message = self._ordered.popleft()
            self._size -= message.size
            self._notify()
            return message

    def close(self) -> None:
        if sys.is_finalizing() or os.getpid() != self._process:
            return  # our threads and gRPC's are frozen or gone, perhaps while they held the locks needed below
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            self._sendable.notify_all()
            calls = [stream.call for stream in self._streams.values() if stream.call]
        for call in calls:
            call.cancel()

    def _notify(self) -> None:
        self._changed.notify_all()
        if self._wake and not self._closed:
            self._wake()

    def _run(self, channel: int) -> None:
        """Keep one stream going on this connection for as long as there is something to send."""
        pause = 0.02
        while True:
            with self._changed:
                self._sendable.wait_for(lambda: self._unsent or self._closed)
                if self._closed:
                    return
                stream = self._streams[channel] = _Stream(time.monotonic() + self._connections.stream_seconds)
                stream.unanswered.append(self._take())
            try:
                self._converse(channel, stream)
                pause = 0.02
            except grpc.RpcError as error:
                self._fail(stream, error.code(), error.details())
                error.__traceback__ = None  # the error is the call: in a cycle, it could be finalised at exit
                time.sleep(pause * random.uniform(0.5, 1.5))
                pause = min(2 * pause, 0.5)
            except ServerError as error:
                self._fail(stream, error.code, str(error))
            except Exception as error:  # the caller must hear of it, and not wait for ever
                self._fail(stream, grpc.StatusCode.UNKNOWN, repr(error))

    def _take(self) -> Message:
        message = self._unsent.popleft()
        if message is self._filling:
            self._filling = None
        return message

    def _converse(self, channel: int, stream: _Stream) -> None:
        message = stream.unanswered[0]
        request = message.request(self._overrides)
        size = request.ByteSize()
        if message.size > MESSAGE_SIZE:
            limit = self._connections.describe(channel).limits.message_bytes
            if size > limit:
                reason = f"{TOO_LARGE}: it takes {size:,} bytes, and the gateway's limit is {limit:,}"
                self._answer(stream, message.refusal(reason, self._overrides))
                return
        metadata = (*(self._connections.metadata or ()), (SIZE_HINT, str(size)))
        requests = self._requests(request, stream)
        stream.call = call = self._connections.call(lambda stub: stub.ParseStream(requests, metadata=metadata), channel)
        if self._closed:
            call.cancel()
        for reply in call:
            self._answer(stream, reply)
        self._fail(stream, grpc.StatusCode.UNAVAILABLE, "the stream ended early")

    def _requests(self, first: pb.ParseRequest, stream: _Stream) -> Iterator[pb.ParseRequest]:
        yield first
        while message := self._next_for(stream):
            yield message.request(self._overrides)

    def _next_for(self, stream: _Stream) -> Message | None:
        """Wait for a message and for room on this stream. None ends the stream."""
        with self._changed:
            while not (stream.over or self._closed) and (left := stream.expires - time.monotonic()) > 0:
                if len(stream.unanswered) >= STREAM_MESSAGES:
                    self._changed.wait(left)
                elif not self._unsent:
                    self._sendable.wait(left)
                elif self._unsent[0].size > MESSAGE_SIZE:
                    break  # it starts a stream of its own, after a look at the gateway's limit
                else:
                    stream.unanswered.append(self._take())
                    return stream.unanswered[-1]
            self._sendable.notify()  # in case this stream was woken for a message that it leaves
            return None

    def _answer(self, stream: _Stream, reply: pb.ParseResponse) -> None:
        with self._changed:
            self._connections.answered = True
            message = stream.unanswered.popleft()
            if reply.HasField("error"):
                self._retry(message, CODES.get(reply.error.code, grpc.StatusCode.UNKNOWN), reply.error.message)
            else:
                message.outcome = reply
            self._notify()

    def _fail(self, stream: _Stream, code: grpc.StatusCode, details: str) -> None:
        with self._changed:
            stream.over, stream.call = True, None
            while stream.unanswered:
                self._retry(stream.unanswered.pop(), code, details)
            self._sendable.notify_all()
            self._notify()

    def _retry(self, message: Message, code: grpc.StatusCode, details: str) -> None:
        now = time.monotonic()
        message.failing_since = message.failing_since or now
        if self._connections.closed:
            message.outcome = ServerError("the client is closed", grpc.StatusCode.CANCELLED)
        elif code in RETRYABLE and now - message.failing_since < self._connections.patience:
            self._unsent.appendleft(message)
            self._sendable.notify()
        else:
            message.outcome = self._connections.error(code, details)
