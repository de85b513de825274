"""Files to a folder of shards: one output for each input, and on a repeat only those that are missing or stale."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from yeonri.cli.parse.files import STAMPS, InputFile
from yeonri.cli.parse.output import blamed_on
from yeonri.cli.parse.progress import Progress, Report
from yeonri.cli.parse.settings import Settings, Target
from yeonri.cli.parse.stamps import Shard, Stamp, recipe_of, stamp_path
from yeonri.cli.parse.workers import made
from yeonri.document.printable import printable
from yeonri.formats.names import PACKED, Kind, split_name
from yeonri.model.threads import DEFAULT_THREADS, usable_cores

SERVER_PROCESSES = 4
"""At most, by default. They only split and write."""


def targets_in(
    folder: Path, files: list[InputFile], kind: Kind | None, target_for: Callable[[Path, Kind], Target]
) -> list[Target]:
    """Each input's shard has its name and, unless a `kind` is given, its format."""
    taken: dict[Path, InputFile] = {}
    targets = []
    for file in files:
        if file.is_pipe:
            raise click.UsageError(f"{file.name} is not a file, so it cannot go to a folder: give --output a file")
        written = kind or _like(file.kind)
        path = folder / (split_name(file.inner)[0] + written.suffix)
        if path in taken:
            raise click.UsageError(f"{taken[path].name} and {file.name} would both be written to {path}")
        taken[path] = file
        targets.append(target_for(path, written))
    return targets


def make_shards(
    files: list[InputFile], targets: list[Target], folder: Path, settings: Settings, processes: int | None
) -> int:
    """The number of problems."""
    shared = recipe_of(settings)
    shards = [
        Shard(
            file,
            target,
            stamp_path(folder, os.path.relpath(target.path or "", folder)),
            shared | {"input-format": file.kind.format, "format": target.kind.suffix, "rows": target.rows},
        )
        for file, target in zip(files, targets, strict=True)
    ]
    with blamed_on(folder):
        (folder / STAMPS).mkdir(parents=True, exist_ok=True)
    due, earlier_problems = _due(shards)
    _note_strays(folder, shards, shared)
    due.sort(key=lambda shard: -(shard.source.size or 0))  # so that no core is left with a large one at the end
    processes, threads = _shares(settings, processes, len(due))

    total = sum(shard.source.size or 0 for shard in due)
    outcomes: Counter[bool] = Counter()
    with (
        closing(Progress(shown=sys.stderr.isatty() and bool(due), total_bytes=total)) as progress,
        closing(made(due, replace(settings, threads=threads), processes)) as events,
    ):
        for shard, event in events:
            if isinstance(event, Report):
                progress.update(event)
                continue
            outcomes[event.written] += 1
            progress.detail = f", {outcomes.total():,} of {len(due):,} shards"
            progress.update(Report(problems=[] if event.written else [_not_written(shard, event.reason)]))
            if event.written and not sys.stderr.isatty():
                progress.say(f"{outcomes.total():,}/{len(due):,} {printable(str(shard.path))}")
    counts = {"written": outcomes[True], "already done": len(shards) - len(due), "failed": outcomes[False]}
    click.echo("Shards: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count), err=True)
    return progress.problems + earlier_problems


def _like(kind: Kind) -> Kind:
    name = "jsonl" if kind.format in ("text", "json") else kind.format
    return Kind(name, None if name in PACKED else kind.compression)


def _due(shards: list[Shard]) -> tuple[list[Shard], int]:
    """The shards to make, and how many of the others lack something that their input had."""
    due, flawed = [], 0
    stale: dict[str, list[Shard]] = {}
    for shard in shards:
        stamp = Stamp.read(shard.stamp)
        if not shard.path.exists():
            due.append(shard)
        elif reason := stamp.objection(shard) if stamp else "of unknown origin":
            due.append(shard)
            stale.setdefault(reason, []).append(shard)
        elif stamp and stamp.problems:
            flawed += 1
            click.echo(
                f"error: {shard.source.name} had {stamp.problems:,} problem(s) when it was parsed: "
                f"mend it, or remove {printable(str(shard.path))} to see them again",
                err=True,
            )
    for reason, group in stale.items():
        click.echo(f"note: replacing {_listed([shard.path for shard in group])}: {reason}", err=True)
    return due, flawed


def _note_strays(folder: Path, shards: list[Shard], shared: dict[str, object]) -> None:
    """Shards that this run does not name stay. Those of the same job, given a part at a time, need no mention."""
    ours, strays = {shard.stamp for shard in shards}, []
    written = {(shard.recipe["format"], shard.recipe["rows"]) for shard in shards}
    for path in sorted((folder / STAMPS).rglob("*.stamp")):
        output = folder / path.relative_to(folder / STAMPS).with_suffix("")
        if path not in ours and output.exists() and (stamp := Stamp.read(path)):
            recipe = stamp.recipe
            same = shared.items() <= recipe.items() and (recipe.get("format"), recipe.get("rows")) in written
            if not (same and stamp.given.matches(Path(stamp.source))):
                strays.append(output)
    if strays:
        click.echo(f"note: the folder also holds {_listed(strays)}, made from other input or settings", err=True)


def _listed(paths: list[Path]) -> str:
    return printable(str(paths[0])) + (f" and {len(paths) - 1:,} more" if paths[1:] else "")


def _shares(settings: Settings, processes: int | None, shards: int) -> tuple[int, int | None]:
    """The processes, and the threads of each. One process for each core is fastest, as they share no interpreter."""
    if settings.server:
        return processes or min(usable_cores(), SERVER_PROCESSES), settings.threads
    cores = settings.threads or usable_cores()
    on_gpu = settings.device not in (None, "cpu")  # where each would hold a copy of the encoder
    processes = max(min(processes or (1 if on_gpu else cores), shards), 1)
    return processes, min(max(cores // processes, 1), DEFAULT_THREADS)


def _not_written(shard: Shard, reason: str | None) -> str:
    stale = f"; the old {printable(str(shard.path))} is out of date" if shard.path.exists() else ""
    return f"{shard.source.name}: no shard was written{f': {reason}' if reason else ''}{stale}"
