"""A sentence as a tree of box-drawing characters: one word a line, in the order of the text."""

from collections.abc import Sequence

from wcwidth import wcswidth

from yeonri.document import Sentence, Word
from yeonri.document.printable import printable

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
WIDEST_COLUMN = 32
"""A longer cell, such as a URL, pushes its own line out instead of widening every line."""
ROOMY_LANES = 12
"""A deeper tree gets one character a lane instead of two."""

Cell = tuple[str, str]
"""Text and its colour."""


def render(sentence: Sentence, *, colour: bool) -> str:
    """The text, then a line a word: branch, form, relation, UPOS, entities, morphemes. No line break at the end.

    A `?` after a relation marks a head on which the two parsers first disagreed.
    """
    lines = [[(printable(sentence.text), BOLD)]]
    if sentence.error:
        lines.append([(f"not parsed: {printable(sentence.error)}", RED)])
    words = sentence.words
    columns = [
        [(branch, DIM) for branch in _branches(words)],
        [(printable(word.form), "") for word in words],
        [_relation(word) for word in words],
        [(printable(word.upos or ""), DIM) for word in words],
        [(names, GREEN) for names in _entities(sentence)],
        [(printable(" + ".join(f"{m.form}/{m.tag}" for m in word.morphemes)), DIM) for word in words],
    ]
    lines += map(list, zip(*(_padded(column) for column in columns if any(text for text, _ in column)), strict=True))
    return "\n".join("  ".join(_paint(cell, colour) for cell in line).rstrip(" ") for line in lines)


def _relation(word: Word) -> Cell:
    name = printable(word.deprel or "")
    return (name + "?", YELLOW) if word.agreed is False else (name, CYAN)


def _entities(sentence: Sentence) -> list[str]:
    """Each entity is named on the line of the word in which it begins."""
    waiting = list(reversed(sentence.entities))
    cells = []
    for word in sentence.words:
        names = []
        while waiting and waiting[-1].start < word.end:
            entity = waiting.pop()
            names.append(f"[{entity.label} {entity.text}]")
        cells.append(printable(" ".join(names)))
    return cells


def _padded(column: list[Cell]) -> list[Cell]:
    widths = [wcswidth(text) for text, _ in column]
    widest = max((width for width in widths if width <= WIDEST_COLUMN), default=0)
    return [(text + " " * (widest - width), code) for (text, code), width in zip(column, widths, strict=True)]


def _paint(cell: Cell, colour: bool) -> str:
    text, code = cell
    ink = text.rstrip(" ")
    return f"\x1b[{code}m{ink}\x1b[0m{text[len(ink) :]}" if colour and code and ink else text


def _branches(words: Sequence[Word]) -> list[str]:
    """Each head has an upright lane, from which a branch runs right to each of its dependents."""
    if not words or words[0].head is None:
        return []
    dependents: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for word in words:
        dependents[word.head or 0].append(word.id)
    lanes = _lanes(dependents)
    step = 2 if max(lanes) <= ROOMY_LANES else 1
    width = (max(lanes) + 1) * step + 1
    across = [width - 1 - lane * step for lane in lanes]
    across[0] = 0

    rows = [[" "] * width for _ in dependents]
    for word in words:
        left = across[word.head or 0]
        rows[word.id][left:] = "─" * (width - left)
    for root in dependents[0]:
        rows[root][0] = "●"
    for head, below in enumerate(dependents):
        if head and below:
            top, bottom, x = min(below[0], head), max(below[-1], head), across[head]
            for row in range(top, bottom + 1):
                rows[row][x] = "│"
            for row in below:
                rows[row][x] = "╭" if row == top else "╰" if row == bottom else "├"
            rows[head][x] = "┬" if head == top else "┴" if head == bottom else "┼"
    return ["".join(row) for row in rows[1:]]


def _lanes(dependents: list[list[int]]) -> list[int]:
    """A lane for each head, counted from the words: beyond those of its dependents, and free over its whole reach."""
    downwards = list(dependents[0])
    for word in downwards:
        downwards.extend(dependents[word])
    lanes = [0] * len(dependents)
    taken = [0] * (len(dependents) + 1)  # for each lane, a bit for each line
    for head in reversed(downwards):
        if below := dependents[head]:
            reach = (2 << max(below[-1], head)) - (1 << min(below[0], head))
            lane = 1 + max(lanes[word] for word in below)
            while taken[lane] & reach:
                lane += 1
            lanes[head] = lane
            taken[lane] |= reach
    return lanes
