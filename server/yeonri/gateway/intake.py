"""When a gRPC message may be read. Used on the event loop alone.

Until we ask for a message, flow control keeps all but its first `WINDOW_BYTES` with the client. Once we ask, gRPC
takes in the whole of it, tells us its size only at the end, and cannot be told to stop. So the time to wait is before.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from yeonri.gateway.admission import Budget

WINDOW_BYTES = 64 << 10
IDLE_SECONDS = 1.0
"""A reservation this old is taken to be an idle stream's, unless data is flowing on its connection."""
IDLE_GROWTH = 7
"""Where streams keep turning out idle most are, so each of them then makes way for this many more."""


@dataclass(slots=True, eq=False)
class _Reservation:
    size: int
    since: float
    flowing: Callable[[], bool]


class Intake(Budget):
    """Bytes of the messages that are expected, or that have come and are not yet parsed."""

    def __init__(self, capacity: int, patience: float) -> None:
        """No reservation is kept for longer than `patience` seconds."""
        super().__init__(capacity)
        self._usual_capacity = capacity
        self._patience = patience
        self._reservations: set[_Reservation] = set()
        self._found_idle = False

    @property
    def overrun(self) -> bool:
        """Whether messages that had no reservation have doubled what is held."""
        return self.held - sum(each.size for each in self._reservations) > 2 * self._usual_capacity

    async def read(
        self, expected: int, read: Callable[[], Awaitable[bytes | None]], flowing: Callable[[], bool]
    ) -> bytes | None:
        """`read()`, once there is room for a message of the `expected` size. Room for it is kept while it comes."""
        await self.take(expected)
        self._reservations.add(reservation := _Reservation(expected, time.monotonic(), flowing))
        try:
            message = await read()
            if message and len(message) > WINDOW_BYTES:
                self.capacity, self._found_idle = self._usual_capacity, False
            return message
        finally:
            if reservation in self._reservations:
                self._reservations.remove(reservation)
                self.held -= expected
            # The caller is about to `keep` the message, and nobody may have its room before that.
            if self.waiting:
                asyncio.get_running_loop().call_soon(self.give_back, 0)

    def drop_idle_reservations(self, now: float) -> None:
        idle = {r for r in self._reservations if now - r.since > (self._patience if r.flowing() else IDLE_SECONDS)}
        self._reservations -= idle
        freed = sum(each.size for each in idle)
        self.capacity += IDLE_GROWTH * freed * self._found_idle
        self._found_idle |= bool(idle)
        self.give_back(freed)

    def give_back(self, amount: int) -> None:
        super().give_back(amount)
        if not self.waiting:
            self.capacity, self._found_idle = self._usual_capacity, False

    def keep(self, size: int) -> None:
        """Count a message that is here, whether or not it fits. `give_back` ends that."""
        self.held += size
