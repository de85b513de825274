"""Markdown tables, which the benchmarks print and write into the docs."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table as its rows arrive.

    With YEONRI_PUBLISH=1 it also replaces the table below `<!-- table: NAME -->`, on whichever page that stands.
    """
    lines = [_line(header), _line(["---"] * len(header))]
    print(f"\n### {name}\n", *lines, sep="\n", flush=True)
    for row in rows:
        lines.append(_line(row))
        print(lines[-1], flush=True)
    if os.environ.get("YEONRI_PUBLISH") == "1":
        _replace(f"<!-- table: {name} -->", "\n".join(lines))


def _line(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _replace(marker: str, table: str) -> None:
    old = re.compile(re.escape(marker) + r"\n(?:\n?\|.*\n)*")
    for page in sorted(DOCS.glob("*.md")):
        text, count = old.subn(lambda _: f"{marker}\n\n{table}\n", page.read_text(encoding="utf-8"))
        if count:
            page.write_text(text, encoding="utf-8")
            return
    raise SystemExit(f"no page in {DOCS} has {marker}")
