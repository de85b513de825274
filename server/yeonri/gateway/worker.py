"""One serving process, from opening its ports to finishing its work."""

import asyncio
import gc
import logging
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable

import uvloop

from yeonri.gateway import metrics
from yeonri.gateway.config import Config
from yeonri.gateway.core import Gateway
from yeonri.gateway.engine import open_engine
from yeonri.gateway.http import HttpPort
from yeonri.gateway.rpc import RpcPorts
from yeonri.gateway.tracing import Tracer
from yeonri.pipeline import Pipeline

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
LINGER_SECONDS = 2.0
"""On the way down, how long open streams may go on sending, and the last replies may take to leave."""
SWITCH_SECONDS = 0.0002
"""Kiwi holds the GIL, and the event loop asks for it many times a call. At Python's 5 ms, calls would queue unseen
inside gRPC, where admission cannot refuse them."""

Notice = Callable[[], None]


def run_worker(pipeline: Pipeline, config: Config, on_listening: Notice, on_alive: Notice = lambda: None) -> None:
    """Serve until told to stop. The event loop calls `on_alive` several times a second."""
    sys.setswitchinterval(SWITCH_SECONDS)
    uvloop.run(_serve(pipeline, config, on_listening, on_alive))


async def _serve(pipeline: Pipeline, config: Config, on_listening: Notice, on_alive: Notice) -> None:
    stop = _stop_event()
    gateway = Gateway(open_engine(pipeline, config), config, Tracer() if config.traced else None)
    rpc, http = RpcPorts(gateway), HttpPort(gateway)
    gc.freeze()  # what is here now stays, so collections need not walk it
    await http.start()
    await rpc.start(gateway.ready)
    metrics.READY_WORKERS.set(gateway.ready)
    chores = asyncio.create_task(_report(gateway, rpc, on_alive)), asyncio.create_task(gateway.buffers.watch())
    on_listening()

    await stop.wait()
    log.info("draining")
    gateway.draining = True
    await rpc.set_ready(False)
    await asyncio.sleep(config.drain_delay)
    await _drain(gateway, rpc)
    for chore in chores:
        chore.cancel()
    await asyncio.gather(http.stop(), rpc.stop_probes())
    await gateway.close()
    log.info("stopped")


def _stop_event() -> asyncio.Event:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in STOP_SIGNALS:
        loop.add_signal_handler(number, stop.set)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)  # the supervisor holds them back while it forks
    if parent := multiprocessing.parent_process():

        def orphaned() -> None:
            loop.remove_reader(parent.sentinel)
            stop.set()

        loop.add_reader(parent.sentinel, orphaned)
    return stop


async def _report(gateway: Gateway, rpc: RpcPorts, on_alive: Notice) -> None:
    """Keep health and the process's own metrics current."""
    ready, spent = gateway.ready, time.process_time()
    while True:
        await asyncio.sleep(0.2)
        on_alive()
        metrics.BUFFER_BYTES.set(gateway.buffers.held)
        before, spent = spent, time.process_time()
        metrics.CPU_SECONDS.inc(spent - before)
        if ready != gateway.ready:
            ready = gateway.ready
            log.log(logging.INFO if ready or gateway.draining else logging.WARNING, "ready" if ready else "not ready")
            metrics.READY_WORKERS.set(ready)
            await rpc.set_ready(ready)


async def _drain(gateway: Gateway, rpc: RpcPorts) -> None:
    timeout = gateway.config.drain_timeout
    deadline = time.monotonic() + timeout
    stopping = asyncio.create_task(rpc.stop_parsing(timeout + LINGER_SECONDS))
    await gateway.idle(min(LINGER_SECONDS, timeout / 2))
    gateway.closed.set_result(None)
    if not await gateway.idle(deadline - time.monotonic()):
        unfinished = {"calls": gateway.calls, "streams": gateway.streams}
        log.warning("out of time to drain: cancelling the rest", extra={"fields": unfinished})
    # Health watches never end by themselves, so they get only this much longer.
    await asyncio.gather(stopping, rpc.stop_parsing(LINGER_SECONDS))
