"""The two clients. Both mirror `yeonri.parser.Parser`."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Sequence
from contextlib import aclosing, closing, suppress
from functools import partial
from itertools import count
from typing import Any, Self, TypeVar, Unpack, cast

import grpc

from yeonri.columns import Span
from yeonri.document import Document, Sentence, handed_over
from yeonri.errors import InputError
from yeonri.formats.arrow import Rows, parse_table
from yeonri.options import Overrides
from yeonri.v1 import parser_pb2 as pb
from yeonri_client.connections import RETRYABLE, Connections, Settings
from yeonri_client.exchange import MESSAGE_SIZE, TOO_LARGE, Exchange
from yeonri_client.messages import Item, Message, checked, kind_of, size_of

T = TypeVar("T")


class _Base:
    def __init__(self, target: str | Sequence[str] = "localhost:50051", **settings: Unpack[Settings]) -> None:
        self._connections = Connections(target, **settings)

    def _describe(self) -> pb.GetModelResponse:
        give_up = time.monotonic() + self._connections.patience
        while True:
            try:
                description = self._connections.describe()
                self._connections.answered = True
                return description
            except grpc.RpcError as error:
                if error.code() not in RETRYABLE or time.monotonic() >= give_up:
                    raise self._connections.error(error.code(), error.details()) from None
            time.sleep(0.1)

    def _unary(self, item: Item) -> Message | None:
        """One item goes first as a unary call, which is quickest. A stream then does any waiting and retrying."""
        return Message(kind_of(item), [item]) if size_of(item) <= MESSAGE_SIZE else None

    def _raise_unless_retryable(self, error: grpc.RpcError) -> None:
        if error.code() not in RETRYABLE:
            raise self._connections.error(error.code(), error.details()) from None


class Client(_Base):
    """A gateway's client. Threads may share it, and it pickles. `Connections` describes the arguments."""

    def parse(self, text: str, **overrides: Unpack[Overrides]) -> Document:
        """Parse one document."""
        return _sent(self._one(_typed(text, str), checked(overrides)))

    def parse_many(self, texts: Iterable[str], **overrides: Unpack[Overrides]) -> Generator[Document, None, None]:
        """Parse documents lazily and in order. `texts` is read on another thread."""
        return self._many(_not_text(texts), str, checked(overrides))

    def parse_words(
        self, forms: Iterable[str], space_after: Iterable[bool] | None = None, **overrides: Unpack[Overrides]
    ) -> Sentence:
        """Parse one sentence that is already cut into words."""
        return self._one(_spelled(forms, space_after), checked(overrides))

    def parse_spans(self, spans: Iterable[Span], **overrides: Unpack[Overrides]) -> Generator[Sentence, None, None]:
        """Parse sentences that are already split, lazily: one result each, in order."""
        return self._many(spans, Span, checked(overrides))

    def parse_table(self, table: T, column: str, *, rows: Rows = "documents", **overrides: Unpack[Overrides]) -> T:
        """Parse a column of an Arrow, pandas or Polars table into a table of the same kind. `rows` is what a row is."""
        return cast(T, parse_table(partial(self.parse_many, **checked(overrides)), table, column, rows))

    def describe(self) -> pb.GetModelResponse:
        """What the gateway offers, and its limits."""
        return self._describe()

    def close(self) -> None:
        self._connections.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _one(self, item: Item, overrides: Overrides) -> Any:
        if message := self._unary(item):
            request, metadata = message.request(overrides), self._connections.metadata
            try:
                message.outcome = self._connections.call(lambda stub: stub.Parse(request, metadata=metadata))
                self._connections.answered = True
                return message.results()[0]
            except grpc.RpcError as error:
                self._raise_unless_retryable(error)
        with closing(self._many([item], type(item), overrides)) as results:
            return next(results)

    def _many(self, items: Iterable[Any], kind: type, overrides: Overrides) -> Generator[Any, None, None]:
        with closing(Exchange(self._connections, overrides)) as exchange:
            exchange.feed(_typed(item, kind, number) for number, item in enumerate(items))
            while message := exchange.pop(wait=True):
                yield from handed_over(message.results())


class AsyncClient(_Base):
    """`Client` for asyncio. Its inputs may be ordinary or asynchronous iterables."""

    async def parse(self, text: str, **overrides: Unpack[Overrides]) -> Document:
        """Parse one document."""
        return _sent(await self._one(_typed(text, str), checked(overrides)))

    def parse_many(
        self, texts: Iterable[str] | AsyncIterable[str], **overrides: Unpack[Overrides]
    ) -> AsyncGenerator[Document, None]:
        """Parse documents lazily and in order."""
        return self._many(_not_text(texts), str, checked(overrides))

    async def parse_words(
        self, forms: Iterable[str], space_after: Iterable[bool] | None = None, **overrides: Unpack[Overrides]
    ) -> Sentence:
        """Parse one sentence that is already cut into words."""
        return await self._one(_spelled(forms, space_after), checked(overrides))

    def parse_spans(
        self, spans: Iterable[Span] | AsyncIterable[Span], **overrides: Unpack[Overrides]
    ) -> AsyncGenerator[Sentence, None]:
        """Parse sentences that are already split, lazily: one result each, in order."""
        return self._many(spans, Span, checked(overrides))

    async def describe(self) -> pb.GetModelResponse:
        """What the gateway offers, and its limits."""
        return await asyncio.to_thread(self._describe)

    async def close(self) -> None:
        await asyncio.to_thread(self._connections.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _one(self, item: Item, overrides: Overrides) -> Any:
        if message := self._unary(item):
            done = _Signal()
            request, metadata = message.request(overrides), self._connections.metadata
            call = self._connections.call(lambda stub: stub.Parse.future(request, metadata=metadata))
            call.add_done_callback(done.send)
            try:
                await done.wait()
                message.outcome = call.result()
                self._connections.answered = True
                return message.results()[0]
            except grpc.RpcError as error:
                self._raise_unless_retryable(error)
            finally:
                call.cancel()
        async with aclosing(self._many([item], type(item), overrides)) as results:
            return await anext(results)

    async def _many(
        self, items: Iterable[Any] | AsyncIterable[Any], kind: type, overrides: Overrides
    ) -> AsyncGenerator[Any, None]:
        changed = _Signal()
        exchange = Exchange(self._connections, overrides, changed.send)
        feeder = None
        try:
            if isinstance(items, AsyncIterable):
                feeder = asyncio.create_task(_feed(items, kind, exchange, changed))
            else:
                exchange.feed(_typed(item, kind, number) for number, item in enumerate(items))
            while not exchange.finished:
                if message := exchange.pop(wait=False):
                    for result in handed_over(message.results()):
                        yield result
                else:
                    await changed.wait()
        finally:
            exchange.close()
            if feeder:
                feeder.cancel()


class _Signal:
    """Wakes the tasks that are waiting on this loop, from any thread."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._event = asyncio.Event()

    def send(self, *_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
            self._loop.call_soon_threadsafe(self._event.set)

    async def wait(self) -> None:
        self._event.clear()
        await self._event.wait()


async def _feed(items: AsyncIterable[Any], kind: type, exchange: Exchange, changed: _Signal) -> None:
    failure: Exception | None = RuntimeError("the input was cancelled")
    numbers = count()
    try:
        async for item in items:
            exchange.put(_typed(item, kind, next(numbers)))
            while exchange.full:
                await changed.wait()
        failure = None
    except Exception as error:
        failure = error
    finally:
        exchange.end(failure)


def _sent(document: Document) -> Document:
    """A lone document that was too large to send has no neighbours to spare, so it raises."""
    if len(document) == 1 and (error := document[0].error) and error.startswith(TOO_LARGE):
        raise InputError(error)
    return document


def _typed(item: Any, kind: type, number: int | None = None) -> Any:
    """`number` is the item's place in an iterable."""
    if not isinstance(item, kind):
        name = "the text" if number is None else f"{'texts' if kind is str else 'spans'}[{number}]"
        what = repr(item) if item is None or isinstance(item, float) else f"of type {type(item).__name__}"
        raise TypeError(f"{name} is {what}, but must be a {kind.__name__}")
    return item


def _not_text(texts: Any) -> Any:
    if isinstance(texts, str):
        raise TypeError("parse_many takes an iterable of texts: use parse for one")
    return texts


def _spelled(forms: Iterable[str], space_after: Iterable[bool] | None) -> Span:
    forms = list(forms)
    return Span.from_words(forms, [True] * len(forms) if space_after is None else space_after)
