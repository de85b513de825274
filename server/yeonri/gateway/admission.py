"""The one admission rule: work is let in while it fits in the budget. Used on the event loop alone."""

import asyncio
from collections import deque

from yeonri.gateway import metrics


class Admission:
    """A budget of work, in characters. Calls that do not fit are refused, and streams wait their turn.

    Streams may hold only half of it, and that half is always theirs, so neither kind can shut the other out.
    Work that is larger than the whole budget fits only when nothing else is there.
    """

    def __init__(self, name: str, capacity: int) -> None:
        self._capacity = capacity
        self._held = self._held_by_streams = 0
        self._waiting: deque[tuple[int, asyncio.Future[None]]] = deque()
        self._depth = metrics.QUEUE_DEPTH.labels(name)
        metrics.QUEUE_CAPACITY.labels(name).set(capacity)

    def admit(self, work: int, *, streamed: bool) -> bool:
        """Take `work` from the budget if it fits now."""
        if streamed and self._waiting:
            return False
        return self._take(work, streamed)

    async def wait(self, work: int) -> None:
        """Take a stream's `work` from the budget, once it fits and earlier streams have had theirs."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append((work, turn))
        self._serve_waiting()
        try:
            await turn
        except asyncio.CancelledError:
            self.release(0 if turn.cancelled() else work, streamed=True)
            raise

    def release(self, work: int, *, streamed: bool) -> None:
        self._change(-work, streamed)
        self._serve_waiting()

    def _serve_waiting(self) -> None:
        while self._waiting:
            work, turn = self._waiting[0]
            if not turn.cancelled():
                if not self._take(work, streamed=True):
                    return
                turn.set_result(None)
            self._waiting.popleft()

    def _take(self, work: int, streamed: bool) -> bool:
        held, budget = (self._held_by_streams, self._capacity // 2) if streamed else (self._held, self._capacity)
        if held and held + work > budget:
            return False
        self._change(work, streamed)
        return True

    def _change(self, work: int, streamed: bool) -> None:
        self._held += work
        self._held_by_streams += work * streamed
        self._depth.set(self._held)
