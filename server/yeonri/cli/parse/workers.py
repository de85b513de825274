"""Processes that each load a parser and make one shard after another. One that dies costs only its shard."""

import errno
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple

from yeonri.cli.parse.output import OutputError, blamed_on, draft_of, opened
from yeonri.cli.parse.progress import Report
from yeonri.cli.parse.settings import Engine, Settings, engine_for
from yeonri.cli.parse.stamps import Fingerprint, Shard, Stamp
from yeonri.errors import InputError, YeonriError


class Outcome(NamedTuple):
    written: bool
    reason: str | None = None
    """Why not, if no problem has said so."""


class Failure(NamedTuple):
    """What would befall every other shard too."""

    message: str


def made(
    shards: Iterable[Shard], settings: Settings, processes: int
) -> Generator[tuple[Shard, Report | Outcome], None, None]:
    """Make the shards, telling what happens to each. Closing this stops the workers, which drop their drafts."""
    waiting = deque(shards)
    workers: dict[Any, Any] = {}
    making: dict[Any, Shard] = {}

    def give(connection: Any) -> None:
        if waiting:
            making[connection] = waiting.popleft()
        with suppress(OSError):  # it has died, as the next `recv` will tell
            connection.send(making.get(connection))

    try:
        while waiting or making:
            while waiting and len(making) < processes:
                connection, process = _start(settings)
                workers[connection] = process
                give(connection)
            ready: list[Any] = wait(list(making))
            for connection in ready:
                try:
                    message = connection.recv()
                except (EOFError, OSError):
                    shard = making.pop(connection)
                    draft_of(shard.path).unlink(missing_ok=True)
                    yield shard, Outcome(False, _cause_of_death(workers[connection]))
                    continue
                if isinstance(message, Failure):
                    raise YeonriError(message.message)
                yield making[connection], message
                if isinstance(message, Outcome):
                    del making[connection]
                    give(connection)
    finally:
        for connection in making:
            workers[connection].terminate()
        for connection, process in workers.items():
            connection.close()
            process.join()


def _start(settings: Settings) -> tuple[Any, Any]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(theirs, settings), daemon=True)
    with theirs, _deaf_to_ctrl_c():
        process.start()
    return ours, process


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts now inherits this, and leaves Ctrl-C to us from its first instruction."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _cause_of_death(process: Any) -> str:
    process.join()
    if process.exitcode >= 0:
        return f"its process ended with status {process.exitcode}"
    hint = ": if memory ran out, lower --processes" if -process.exitcode == signal.SIGKILL else ""
    return f"its process was ended by signal {-process.exitcode}{hint}"


def _work(connection: Connection, settings: Settings) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        with engine_for(settings) as engine:
            while shard := connection.recv():
                connection.send(_make(shard, settings, engine, connection))
    except (YeonriError, OSError, EOFError) as error:
        with suppress(OSError):  # the command has gone, and nobody is left to tell
            connection.send(Failure(str(error)))
    os._exit(0)  # everything is on disk, and freeing a parser takes a while


def _make(shard: Shard, settings: Settings, engine: Engine, connection: Connection) -> Outcome:
    from yeonri.cli.parse.running import Run

    try:
        given = Fingerprint.of(Path(shard.source.path))
    except OSError as error:
        return Outcome(False, error.strerror)
    try:
        with blamed_on(shard.path.parent):
            shard.path.parent.mkdir(parents=True, exist_ok=True)
        with opened(shard.path, "whole") as output:
            run = Run(settings, engine, connection.send, stop_at_damage=True)
            run.convert([shard.source], shard.target, output)
        if output.complete:
            source = os.path.abspath(shard.source.path)
            Stamp(shard.recipe, source, given, Fingerprint.of(shard.path), run.problems).write(shard.stamp)
    except OutputError as error:
        if error.code in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
            raise
        return Outcome(False, str(error))
    except InputError as error:
        return Outcome(False, str(error))
    return Outcome(output.complete)
