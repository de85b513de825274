"""What became of the sentences of a load test."""

import math
import time
from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import grpc

from yeonri.v1 import parser_pb2 as pb
from yeonri_client.connections import CODES

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "p999": 0.999, "max": 1.0}


class Tally:
    """Counts are of sentences, and latencies of answered messages."""

    def __init__(self, batch: int) -> None:
        self.batch = batch
        self.seconds = 0.0
        self.counts: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.latencies = array("d")

    def send(self) -> None:
        self.counts["sent"] += self.batch

    def skip(self, messages: int) -> None:
        self.counts["unsent"] += messages * self.batch

    def reply(self, reply: pb.ParseResponse, due: float) -> None:
        if reply.HasField("error"):
            self.error(CODES[reply.error.code])
            return
        self.latencies.append(time.monotonic() - due)
        self.counts["answered"] += len(reply.word_counts) - len(reply.errors)
        self.counts["refused"] += len(reply.errors)

    def error(self, code: grpc.StatusCode) -> None:
        self.errors[code.name] += self.batch
        if code == grpc.StatusCode.RESOURCE_EXHAUSTED:
            self.counts["refused"] += self.batch

    @classmethod
    def join(cls, tallies: Sequence[Self]) -> Self:
        total = cls(tallies[0].batch)
        for tally in tallies:
            total.seconds = max(total.seconds, tally.seconds)
            total.counts += tally.counts
            total.errors += tally.errors
            total.latencies += tally.latencies
        return total

    def report(self, duration: float) -> dict[str, Any]:
        sent, answered, refused = (self.counts[name] for name in ("sent", "answered", "refused"))
        seconds, latencies = max(self.seconds, duration), sorted(self.latencies)
        return {
            "sent": sent,
            "answered": answered,
            "refused": refused,
            "failed": sent - answered - refused,
            "unsent": self.counts["unsent"],
            "errors": dict(self.errors),
            "seconds": round(seconds, 3),
            "throughput": round(answered / seconds, 1),
            "latency_ms": {
                name: round(1000 * latencies[math.ceil(share * len(latencies)) - 1], 3) if latencies else None
                for name, share in PERCENTILES.items()
            },
        }
