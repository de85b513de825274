"""The one admission rule: work is let in while it fits in its budget. Used on the event loop alone."""

import asyncio
from collections import deque

from yeonri.gateway import metrics


class Budget:
    """An amount that is taken and given back. Anything fits while nothing is held, so nothing waits for ever."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held = 0
        self.waiting: deque[tuple[int, asyncio.Future[None]]] = deque()

    def try_take(self, amount: int) -> bool:
        """Take `amount` if it fits now, and nobody is waiting."""
        if self.waiting or not self._fits(amount):
            return False
        self.held += amount
        return True

    async def take(self, amount: int) -> None:
        """Take `amount` once it fits, and those who came earlier have had theirs."""
        if self.try_take(amount):
            return
        turn = asyncio.get_running_loop().create_future()
        self.waiting.append((amount, turn))
        try:
            await turn
        except asyncio.CancelledError:
            self.give_back(0 if turn.cancelled() else amount)
            raise

    def give_back(self, amount: int) -> None:
        self.held -= amount
        while self.waiting:
            wanted, turn = self.waiting[0]
            if not turn.cancelled():
                if not self._fits(wanted):
                    return
                self.held += wanted
                turn.set_result(None)
            self.waiting.popleft()

    def _fits(self, amount: int) -> bool:
        return not self.held or self.held + amount <= self.capacity


class Admission:
    """One queue's work, in characters. Calls that do not fit are refused, and streams wait their turn.

    Calls and streams have a budget each, so neither can shut the other out. Work of over half the capacity is long.
    It takes turns with the rest batch by batch, so it is charged to neither: one long call and one long message of
    a stream run at a time.
    """

    def __init__(self, name: str, capacity: int) -> None:
        self.held = 0
        self._longest = capacity // 2
        self._calls, self._streams = Budget(capacity), Budget(capacity // 2)
        self._long_call, self._long_message = Budget(0), Budget(0)
        self._depth = metrics.QUEUE_DEPTH.labels(name)
        metrics.QUEUE_CAPACITY.labels(name).set(capacity)

    def admit(self, work: int) -> bool:
        """Let a call's `work` in if it fits now."""
        if admitted := self._budget(work, streamed=False).try_take(work):
            self._count(work)
        return admitted

    async def wait(self, work: int) -> None:
        """Let a stream's `work` in once it fits."""
        await self._budget(work, streamed=True).take(work)
        self._count(work)

    def release(self, work: int, *, streamed: bool) -> None:
        self._count(-work)
        self._budget(work, streamed=streamed).give_back(work)

    def _budget(self, work: int, *, streamed: bool) -> Budget:
        if work > self._longest:
            return self._long_message if streamed else self._long_call
        return self._streams if streamed else self._calls

    def _count(self, work: int) -> None:
        self.held += work
        self._depth.set(self.held)
