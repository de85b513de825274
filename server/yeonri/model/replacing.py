"""Replacing a folder whole or not at all."""

from pathlib import Path


def move_into_place(draft: Path, target: Path) -> None:
    """Rename `draft` to `target`. What was there moves beside the draft, and comes back if the rename fails."""
    aside = draft.with_name(f"{draft.name}.old")
    try:
        if target.exists():
            target.rename(aside)
        draft.rename(target)
    finally:
        if aside.exists() and not target.exists():
            aside.rename(target)
