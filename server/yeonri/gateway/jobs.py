"""A request on its way through the gateway."""

import asyncio
import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from yeonri.columns import Columns, Span
from yeonri.gateway import tracing
from yeonri.gateway.buffers import Account
from yeonri.gateway.failures import Failure
from yeonri.options import Options

Kind = Literal["documents", "sentences", "words"]
KINDS: tuple[Kind, ...] = get_args(Kind)

REQUEST_WORK = 64
ITEM_WORK = 8
"""What a request and an item cost beyond their characters, so that empty ones are not free."""
MORPHEME_WORK = {"kiwi": 3, "fast": 2}
"""A character costs this many times as much with morphemes, by analyser."""
PIECE_BYTES = 2048
"""What a piece of a reply takes beyond its own bytes: the job that holds it, and the label tables."""


class Piece(NamedTuple):
    """The results for the sentences of one request that one batch held."""

    first: int
    """How many sentences of the request come before these."""
    items: list[int]
    """For each sentence, the item that it came from."""
    spans: list[Span]
    columns: Columns


@dataclass(slots=True)
class Request:
    """What a transport hands over."""

    kind: Kind
    items: Iterable[Any]
    """Texts, or for `words` the arguments of `Span.from_words`. A batch's thread reads them, once."""
    count: int
    characters: int
    render: Callable[[Piece], Any]
    """Puts a piece in the transport's form. It runs on the batch's thread."""
    overrides: dict[str, Any] = field(default_factory=dict)
    """The `Options` that the caller named. Empty ones stand for the defaults."""
    whole: bool = False
    """Whether all its sentences must be in one piece."""
    weigh: Callable[[Any], int] = len
    """The bytes in a rendered piece."""


@dataclass(slots=True, eq=False)
class Part:
    """A job's share of one batch."""

    job: "Job"
    first: int
    items: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    size: int = 0
    last: bool = False
    result: Any = None
    """The rendered piece, or a `Failure`."""


class Job:
    """One batch thread at a time may `take` from it. Everything else happens on the event loop."""

    def __init__(
        self,
        request: Request,
        options: Options,
        sentences: Iterator[tuple[int, Span]],
        *,
        cost: int,
        longest_reply: int,
        timeout: float | None,
    ) -> None:
        """`cost` is the work in each of its characters."""
        self.options = options
        self.render, self.whole = request.render, request.whole
        self.size = request.characters + ITEM_WORK * request.count
        self.work = self.size * cost + REQUEST_WORK
        self.arrived = time.monotonic()
        self.deadline = math.inf if timeout is None else self.arrived + timeout
        self.future: asyncio.Future[list[Any] | Failure] = asyncio.get_running_loop().create_future()
        """The rendered pieces in order, or why there are none. Cancelling it drops the rest of the work."""
        self.on_release: list[Callable[[], None]] = []
        """Called once no batch holds any of it."""
        self.account: Account | None = None
        """Charged with `reply_bytes` as they grow."""
        self.reply_bytes = 0
        self.span: tracing.Span | None = None
        self.taken = 0
        self._weigh, self._longest_reply = request.weigh, longest_reply
        self._sentences = sentences
        self._ahead: tuple[int, Span] | None = None
        self._pieces: dict[int, Any] = {}
        self._settled = 0
        self._handed_out = False

    def take(self, part: Part, room: float) -> None:
        """Move sentences into `part` until they fill `room`. Documents are split here, as far as is needed."""
        if self.future.done():
            raise Failure("cancelled", "the caller has gone")
        if time.monotonic() >= self.deadline:
            raise Failure("expired", "the deadline passed while the request was queued")
        ahead, size = self._ahead or next(self._sentences, None), 0
        while ahead and (size < room or self.whole):
            item, span = ahead
            part.items.append(item)
            part.spans.append(span)
            size += len(span.text) + ITEM_WORK
            ahead = next(self._sentences, None)
        self._ahead, part.size, part.last = ahead, size, ahead is None
        self.taken += len(part.spans)

    def settle(self, part: Part) -> None:
        """Accept a finished part. Parts may come in any order."""
        if not self.future.done():
            if isinstance(part.result, Failure):
                self.future.set_result(part.result)
            elif part.spans:
                self._keep(part)
        self._settled += len(part.spans)
        self._handed_out |= part.last
        if self._handed_out and self._settled == self.taken:
            if not self.future.done():
                self.future.set_result([self._pieces[first] for first in sorted(self._pieces)])
            self.release()

    def release(self) -> None:
        """Let go of its message and its room."""
        self._sentences, self._ahead, self._pieces = iter(()), None, {}
        while self.on_release:
            self.on_release.pop()()

    def _keep(self, part: Part) -> None:
        self._pieces[part.first] = part.result
        size = self._weigh(part.result) + PIECE_BYTES
        self.reply_bytes += size
        if self.account:
            self.account.add(size)
        if self.reply_bytes > self._longest_reply:
            reason = f"the answer is over the limit of {self._longest_reply:,} bytes: send less text in each request"
            self.future.set_result(Failure("invalid", reason))
