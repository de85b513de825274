"""Every metric of the gateway. With several workers, each is summed over them."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

TRANSPORTS = ("unary", "stream", "http")
OUTCOMES = ("ok", "invalid", "unauthenticated", "overloaded", "unavailable", "expired", "cancelled", "internal")
QUEUES = ("quick", "bulk")
STAGES = ("split", "prepare", "encode", "decode", "reply")

REQUESTS = Counter("yeonri_requests", "Requests, counting each message of a stream.", ["transport", "outcome"])
REQUEST_SECONDS = Histogram(
    "yeonri_request_seconds", "From arrival to result, for requests that succeeded.", ["transport"], buckets=_SECONDS
)
FOREIGN_REQUESTS = Counter("yeonri_foreign_requests", "HTTP requests refused for their Origin or Host.")
SENTENCES = Counter("yeonri_sentences", "Sentences, by whether they were `parsed` or `refused`.", ["outcome"])
STREAMS = Gauge("yeonri_open_streams", "Open gRPC streams.", multiprocess_mode="livesum")

QUEUE_DEPTH = Gauge(
    "yeonri_queue_characters", "Work that is admitted and not yet answered.", ["queue"], multiprocess_mode="livesum"
)
QUEUE_CAPACITY = Gauge(
    "yeonri_queue_capacity_characters", "The work that a queue admits.", ["queue"], multiprocess_mode="livesum"
)
QUEUE_WAIT = Histogram(
    "yeonri_queue_wait_seconds", "From a request's arrival to its first batch.", ["queue"], buckets=_SECONDS
)

BATCH_SENTENCES = Histogram(
    "yeonri_batch_sentences", "Sentences in a batch.", buckets=(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)
)
BATCH_PADDING = Histogram(
    "yeonri_batch_padding_ratio",
    "The share of a batch's word slots that are padding, in the length buckets of the CPU encoder.",
    buckets=(0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75),
)
STAGE_SECONDS = Histogram("yeonri_stage_seconds", "A batch's time in each stage.", ["stage"], buckets=_SECONDS)

DUAL_SENTENCES = Counter(
    "yeonri_dual_sentences", "Sentences under dual decomposition, by whether it converged.", ["converged"]
)
DUAL_ROUNDS = Counter("yeonri_dual_rounds", "Rounds of dual decomposition, summed over those sentences.")
DUAL_WORDS = Counter("yeonri_dual_words", "Their words, by whether the parsers first agreed on the head.", ["agreed"])

BUFFER_BYTES = Gauge("yeonri_buffer_bytes", "Large waiting messages, and unsent replies.", multiprocess_mode="livesum")
DROPPED_CONNECTIONS = Counter("yeonri_dropped_connections", "Connections dropped for holding too much memory.")

TRITON_ERRORS = Counter("yeonri_triton_errors", "Failed calls to Triton, including those that were retried.", ["kind"])
READY_WORKERS = Gauge("yeonri_ready_workers", "Worker processes that are ready.", multiprocess_mode="livesum")
WORKER_RESTARTS = Counter("yeonri_worker_restarts", "Worker processes that died or hung, and were replaced.")
CPU_SECONDS = Counter("yeonri_cpu_seconds", "CPU time of the worker processes.")

# A series that first appears with its first event has no rate, so all of them start at zero.
REQUESTS_BY = {(kind, outcome): REQUESTS.labels(kind, outcome) for kind in TRANSPORTS for outcome in OUTCOMES}
REQUEST_SECONDS_BY = {kind: REQUEST_SECONDS.labels(kind) for kind in TRANSPORTS}
STAGE_SECONDS_BY = {stage: STAGE_SECONDS.labels(stage) for stage in STAGES}
PARSED, REFUSED = SENTENCES.labels("parsed"), SENTENCES.labels("refused")
CONVERGED, UNCONVERGED = DUAL_SENTENCES.labels("true"), DUAL_SENTENCES.labels("false")
AGREED, DISAGREED = DUAL_WORDS.labels("true"), DUAL_WORDS.labels("false")


def exposition() -> bytes:
    """The page that Prometheus reads."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)
    return generate_latest(registry)
