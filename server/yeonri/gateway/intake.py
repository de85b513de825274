"""When a gRPC message may be read. Used on the event loop alone.

Until we ask for a message, flow control keeps all but its first `WINDOW_BYTES` with the client. Once we ask, gRPC
takes in the whole of it, tells us its size only at the end, and cannot be told to stop. So the time to wait is before.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from yeonri.gateway.admission import Budget

WINDOW_BYTES = 64 << 10
LAPSE_SECONDS = 1.0
"""A reservation this old is taken to be an idle stream's."""


class Intake(Budget):
    """Bytes of the messages that are expected, or that have come and are not yet parsed."""

    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self._usual_capacity = capacity

    @property
    def overrun(self) -> bool:
        """Whether messages that had no reservation have doubled what is held."""
        return self.held > 2 * self._usual_capacity

    async def read(self, expected: int, read: Callable[[], Awaitable[Any]]) -> Any:
        """`read()`, once there is room for a message of the `expected` size. Room for it is kept while it comes."""
        await self.take(expected)
        reserved = expected

        def lapse() -> None:
            nonlocal reserved
            # Where one stream is idle many are, so each round lets in four times as many until a large message comes.
            self.capacity += 3 * reserved
            self._end(reserved)
            reserved = 0

        timer = asyncio.get_running_loop().call_later(LAPSE_SECONDS, lapse)
        try:
            message = await read()
            if isinstance(message, bytes) and len(message) > WINDOW_BYTES:
                self.capacity = self._usual_capacity
            return message
        finally:
            timer.cancel()
            # Not at once: the caller is about to `keep` the message, and nobody may have its room meanwhile.
            asyncio.get_running_loop().call_soon(self._end, reserved)

    def keep(self, size: int) -> None:
        """Count a message that is here, whether or not it fits. `give_back` ends that."""
        self.held += size

    def _end(self, reserved: int) -> None:
        self.give_back(reserved)
        if not self.waiting:
            self.capacity = self._usual_capacity
