"""Several workers on the same ports. They are forked after loading, so they share its memory and start at once."""

import gc
import logging
import mmap
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from prometheus_client import multiprocess

from yeonri.errors import YeonriError
from yeonri.gateway import metrics
from yeonri.gateway.config import Config
from yeonri.gateway.worker import STOP_SIGNALS, run_worker
from yeonri.pipeline import Pipeline

log = logging.getLogger(__name__)

RESTART_SECONDS = 0.5
"""A pause that keeps a worker that cannot start from spinning."""
CHECK_SECONDS = 0.5
START_SECONDS = 300
"""For a worker to begin listening, which on a GPU includes capturing graphs."""


@dataclass
class Pulse:
    """One shared byte, which a worker's event loop sets and the supervisor clears."""

    byte: mmap.mmap = field(default_factory=lambda: mmap.mmap(-1, 1))
    missed: int = 0
    """Checks in a row that found it clear. They are counted, not timed, so that pausing every process kills none."""

    def beat(self) -> None:
        self.byte[0] = 1

    def check(self) -> None:
        self.missed = 0 if self.byte[0] else self.missed + 1
        self.byte[0] = 0


class Supervisor:
    def __init__(self, pipeline: Pipeline, config: Config) -> None:
        self._pipeline = pipeline
        self._config = config
        self._context = multiprocessing.get_context("fork")
        self._workers: dict[int, BaseProcess] = {}
        self._pulses: dict[int, Pulse] = {}
        self._stopping = False

    def run(self, on_listening: Callable[[], None]) -> None:
        """Keep the workers going until told to stop, and then wait for them to drain."""
        gc.freeze()  # a collection in a worker would otherwise copy every shared page
        for number in STOP_SIGNALS:
            signal.signal(number, self._stop)
        try:
            starting = [self._start() for _ in range(self._config.workers)]
            if (problem := next(filter(None, map(_outcome, starting)), None)) and not self._stopping:
                raise YeonriError(problem)
            on_listening()
            while not self._stopping:
                if not (ended := wait(list(self._workers), CHECK_SECONDS)):
                    self._kill_silent_workers()
                for sentinel in ended:
                    self._replace(cast(int, sentinel))
        finally:
            self._stop()
            deadline = time.monotonic() + self._config.drain_delay + self._config.drain_timeout + 10
            for worker in self._workers.values():
                worker.join(max(deadline - time.monotonic(), 0))
                worker.kill()

    def _stop(self, *_: object) -> None:
        self._stopping = True
        for worker in list(self._workers.values()):
            worker.terminate()

    def _kill_silent_workers(self) -> None:
        for sentinel, pulse in self._pulses.items():
            pulse.check()
            if pulse.missed * CHECK_SECONDS >= self._config.worker_timeout and not self._stopping:
                worker = self._workers[sentinel]
                log.error("a worker does not answer: killing it", extra={"fields": {"worker": worker.pid}})
                worker.kill()

    def _start(self) -> Connection:
        """Fork a worker. It sends an empty string once it listens, or why it cannot."""
        receiver, sender = self._context.Pipe(duplex=False)
        pulse = Pulse()
        worker = self._context.Process(target=self._work, args=(sender, pulse))
        # Blocked, a signal waits until the worker has its own handlers and we have it on our list.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        worker.start()
        self._workers[worker.sentinel], self._pulses[worker.sentinel] = worker, pulse
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        sender.close()
        return receiver

    def _work(self, sender: Connection, pulse: Pulse) -> None:
        self._workers.clear()
        try:
            run_worker(self._pipeline, self._config, lambda: sender.send(""), pulse.beat)
        except YeonriError as error:
            sender.send(str(error))
            sys.exit(1)

    def _replace(self, sentinel: int) -> None:
        worker = self._workers.pop(sentinel)
        del self._pulses[sentinel]
        worker.join()
        multiprocess.mark_process_dead(worker.pid)
        if self._stopping:
            return
        log.error("a worker died: replacing it", extra={"fields": {"worker": worker.pid, "status": worker.exitcode}})
        metrics.WORKER_RESTARTS.inc()
        if problem := _outcome(self._start()):
            log.error(problem)
            time.sleep(RESTART_SECONDS)


def _outcome(receiver: Connection) -> str:
    with receiver:
        try:
            return str(receiver.recv()) if receiver.poll(START_SECONDS) else "a worker took too long to start"
        except EOFError:
            return "a worker died while it was starting"
