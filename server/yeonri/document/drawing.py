"""Sentences as SVG: arcs above the words, entities behind them, morphemes below.

The viewer's font is unknown, so a word is cut where its entities begin and end, and each part is held to a set width.
An entity's box then lies on its own characters in any font.

Colours are presentation attributes, so a drawing needs no style sheet and passes a strict content security policy.
The classes and `data-` attributes let a page restyle it and tell which word, arc or label was pointed at.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import NamedTuple
from zlib import crc32

from yeonri.document.printable import printable
from yeonri.document.results import Entity, Sentence, Word
from yeonri.document.widths import is_familiar, width_of

FONTS = "Pretendard, 'Apple SD Gothic Neo', 'Noto Sans KR', 'Noto Sans CJK KR', 'Malgun Gothic', sans-serif"
PAPER, INK, MUTED, DISPUTED, ERROR = "#ffffff", "#1c2430", "#667085", "#b45309", "#b42318"
ROLE_COLOURS = {"subject": "#1d64d8", "object": "#0b8161", "adverbial": "#8347d1", "other": MUTED}
ROLES = {
    **dict.fromkeys(["SBJ", "nsubj", "csubj", "dislocated"], "subject"),
    **dict.fromkeys(["OBJ", "CMP", "obj", "iobj"], "object"),
    **dict.fromkeys(["AJT", "AP", "obl", "advmod", "advcl"], "adverbial"),
}
ENTITY_COLOURS = {"PS": "#c2255c", "LC": "#0b7285", "OG": "#4c4ddc", "DT": "#a15c07", "TI": "#c2410c", "QT": "#3f7d20"}
OTHER_COLOURS = ("#8a5a44", "#1864ab", "#087f5b", "#9c36b5")
"""For the types of a user dictionary or another model. A type's name chooses one."""

MARGIN, WORD_GAP, CORNER, STEM = 24, 20, 13, 9
FORM_SIZE, MORPHEME_SIZE, LABEL_SIZE = 19, 13, 11
LEVEL, TIGHT_LEVEL, ROOMY_LEVELS, LINE = 27, 18, 10, 19
BOX_PADDING, LABEL_LINE = 4, 14
CAPTION_CHARACTERS = 60
NOTEBOOK_SENTENCES = 20


class Drawing(NamedTuple):
    body: str
    width: int
    height: int


class Part(NamedTuple):
    """A stretch of a word that no entity begins or ends in."""

    text: str
    start: int
    end: int
    left: float
    right: float


def render(sentence: Sentence) -> str:
    """One sentence as a standalone SVG file, which can also be placed inline in HTML."""
    return _element(_draw(sentence), 0)


def render_many(sentences: Iterable[Sentence]) -> Iterator[str]:
    """The pieces of one SVG file that holds each sentence as a nested `<svg class="sentence">`.

    The first tag states the size of the whole, so the drawings wait in a temporary file until the last is made.
    """
    width = height = 0
    with SpooledTemporaryFile(1 << 22, "w+", encoding="utf-8", newline="") as waiting:
        for drawing in map(_draw, sentences):
            waiting.write(_element(drawing, height))
            width, height = max(width, drawing.width), height + drawing.height
        yield f"<svg {_frame(width or 1, height or 1)}>\n{_paper(width, height)}\n"
        waiting.seek(0)
        yield from waiting
    yield "</svg>\n"


def notebook_html(sentences: Sequence[Sentence]) -> str:
    """The first sentences, each scrolling sideways rather than shrinking to fit the cell."""
    shown = [f'<div style="overflow-x:auto;margin:4px 0">{render(s)}</div>' for s in sentences[:NOTEBOOK_SENTENCES]]
    rest = len(sentences) - len(shown)
    return "".join(shown) + (f"<p>… and {rest:,} more</p>" if rest else "")


def _frame(width: int, height: int) -> str:
    return f'xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'


def _paper(width: int, height: int) -> str:
    return f'<rect class="paper" width="{width}" height="{height}" rx="12" fill="{PAPER}"/>'


def _element(drawing: Drawing, top: int) -> str:
    body, width, height = drawing
    return (
        f'<svg {_frame(width, height)} y="{top}" class="sentence" font-family="{FONTS}" text-anchor="middle">'
        f"{_paper(width, height)}\n{body}\n</svg>\n"
    )


def _draw(sentence: Sentence) -> Drawing:
    words, entities = sentence.words, sentence.entities
    if not words:
        return _refusal(sentence)
    centres, width = _centres(words)
    levels = _levels(words)
    highest = max(levels.values(), default=0)
    step = LEVEL if highest <= ROOMY_LEVELS else TIGHT_LEVEL
    floor = MARGIN if words[0].head is None else MARGIN + 26 + (highest + 1) * step
    baseline = floor + 25
    edges = sorted({edge for entity in entities for edge in (entity.start, entity.end)})
    parts = [_parts(word, centres[word.id], edges) for word in words]
    boxes, label_ends = _entities(entities, parts, baseline)
    below = baseline + 26 + (LABEL_LINE * len(label_ends) + 2 if entities else 0)
    bottom = below + LINE * (max(len(word.morphemes) + bool(word.upos) for word in words) - 1)

    shapes = []
    for word in words:
        if word.head is not None:
            top = floor - 6 - levels[word.id] * step if word.head else MARGIN
            shapes.append(_arc(word, centres, floor, top))
    shapes += boxes
    shapes += [_word(word, parts[word.id - 1], centres[word.id], baseline, below) for word in words]
    gaps = [(parts[a.id - 1][-1].right + parts[a.id][0].left) / 2 for a, b in pairwise(words) if _run_together(a, b)]
    shapes += [f'<g class="unspaced" color="{MUTED}">{_caret(x, baseline - 12)}</g>' for x in gaps]

    legends = [_disputed_legend] * any(word.agreed is False for word in words) + [_unspaced_legend] * bool(gaps)
    bottom += 11 * bool(legends)
    for legend in legends:
        bottom += LINE
        shape, legend_width = legend(bottom)
        shapes.append(shape)
        width = max(width, legend_width)
    return Drawing("\n".join(shapes), round(max([width, *label_ends])), bottom + MARGIN)


def _refusal(sentence: Sentence) -> Drawing:
    text = printable(sentence.text[:CAPTION_CHARACTERS]) + "…" * (len(sentence.text) > CAPTION_CHARACTERS)
    reason = f"Not parsed: {sentence.error}" if sentence.error else ""
    body = _text("form", text, MARGIN, 40, 15, INK) + _text("error", reason, MARGIN, 64, MORPHEME_SIZE, ERROR)
    width = max(_width(text, 15), _width(reason, MORPHEME_SIZE)) + 2 * MARGIN
    return Drawing(f'<g text-anchor="start">{body}</g>', round(width), 88)


def _centres(words: Sequence[Word]) -> tuple[list[float], float]:
    """Where each word stands, by its id, and the width of them all. An arc's label needs room beside its dependent."""
    centres, edge = [0.0], float(MARGIN - WORD_GAP)
    for word in words:
        half = max(_width(word.form, FORM_SIZE), _label_width(word) * (word.head == 0), *_morpheme_widths(word)) / 2
        centre = edge + WORD_GAP + half
        if word.id > 1:
            before = words[word.id - 2]
            labelled = [before] * ((before.head or 0) > before.id) + [word] * (0 < (word.head or 0) < word.id)
            centre = max([centre, *(centres[-1] + _label_width(each) + STEM + 22 for each in labelled)])
        centres.append(centre)
        edge = centre + half
    return centres, edge + MARGIN


def _levels(words: Sequence[Word]) -> dict[int, int]:
    """The height of each word's arc: above every shorter arc that it covers or crosses."""
    arcs = [(min(word.id, word.head), max(word.id, word.head), word.id) for word in words if word.head]
    over_gap = [0] * len(words)
    levels = {}
    for left, right, dependent in sorted(arcs, key=lambda arc: arc[1] - arc[0]):
        levels[dependent] = level = 1 + max(over_gap[left:right])
        over_gap[left:right] = [level] * (right - left)
    return levels


def _arc(word: Word, centres: list[float], floor: int, top: int) -> str:
    """An arrow from the head to the word. Its label stays by the word, where it is in view however long the arc."""
    x, relation, label_width = centres[word.id], word.deprel or "", _label_width(word)
    if word.head:
        way = 1 if word.head > word.id else -1
        origin = centres[word.head] - way * STEM
        path = (
            f"M{origin:.1f} {floor}V{top + CORNER}q0 {-CORNER} {-way * CORNER} {-CORNER}"
            f"H{x + way * CORNER:.1f}q{-way * CORNER} 0 {-way * CORNER} {CORNER}V{floor - 6}"
        )
        adjacent = abs(word.head - word.id) == 1
        label_x, label_y = (x + origin) / 2 if adjacent else x + way * (label_width / 2 + 12), top
    else:
        path, label_x, label_y = f"M{x:.1f} {top + 8}V{floor - 6}", x, top + 8
    role = ROLES.get(relation.rpartition("_")[2].partition(":")[0], "other")
    disputed = word.agreed is False
    colour = DISPUTED if disputed else ROLE_COLOURS[role]
    dashes = ' stroke-dasharray="4 4"' * disputed
    return (
        f'<g class="arc {role}{" disputed" * disputed}" color="{colour}" data-word="{word.id}" data-head="{word.head}">'
        f'<path class="line" d="{path}" fill="none" stroke="currentColor" stroke-width="1.4"{dashes}/>'
        f'<path d="M{x:.1f} {floor + 1}l-4 -8h8z" fill="currentColor"/>'
        f'<g data-kind="relation" data-label="{_safe(relation)}">'
        f'<rect class="pill" x="{label_x - label_width / 2:.1f}" y="{label_y - 8}" width="{label_width:.1f}" '
        f'height="16" rx="8" fill="{PAPER}" stroke="currentColor" stroke-opacity=".3"/>'
        f"{_text('label', relation, label_x, label_y + 4, LABEL_SIZE, 'currentColor', 600)}</g></g>"
    )


def _parts(word: Word, centre: float, edges: list[int]) -> list[Part]:
    """The word, cut at the edges of entities: 서울에서 is 서울 and 에서."""
    inner = edges[bisect_right(edges, word.start) : bisect_left(edges, word.end)]
    parts, left = [], centre - _width(word.form, FORM_SIZE) / 2
    for start, end in pairwise([word.start, *inner, word.end]):
        text = word.form[start - word.start : end - word.start]
        parts.append(Part(text, start, end, left, left := left + _width(text, FORM_SIZE)))
    return parts


def _entities(entities: Sequence[Entity], words: list[list[Part]], baseline: int) -> tuple[list[str], list[float]]:
    """A box over each entity's own characters with its type below, and where each line of types ends.

    A type that would touch the one before it goes a line lower.
    """
    parts = [part for word in words for part in word]
    lefts, rights = {word[0].start for word in words}, {word[-1].end for word in words}
    shapes: list[str] = []
    ends: list[float] = []
    for entity in entities:
        first = parts[min(bisect_right(parts, entity.start, key=lambda part: part.end), len(parts) - 1)]
        last = parts[max(bisect_left(parts, entity.end, key=lambda part: part.start) - 1, 0)]
        left = first.left - BOX_PADDING * (first.start in lefts)
        right = max(last.right + BOX_PADDING * (last.end in rights), left)
        half = _width(entity.label, LABEL_SIZE) * 0.6 + 2
        x = max((left + right) / 2, half)
        line = next((line for line, end in enumerate(ends) if end <= x - half), len(ends))
        ends[line : line + 1] = [x + half]
        tint = crc32(printable(entity.label).encode()) % len(OTHER_COLOURS)
        colour = ENTITY_COLOURS.get(entity.label, OTHER_COLOURS[tint])
        stem = f'<path d="M{x:.1f} {baseline + 7}v{line * LABEL_LINE + 3}" stroke="currentColor" stroke-opacity=".3"/>'
        label = _text("label", entity.label, x, baseline + 21 + line * LABEL_LINE, LABEL_SIZE, "currentColor", 700)
        shapes.append(
            f'<g class="entity tint-{tint}" color="{colour}" data-kind="entity" data-label="{_safe(entity.label)}">'
            f'<rect x="{left:.1f}" y="{baseline - 21}" width="{right - left:.1f}" height="28" rx="5" '
            f'fill="currentColor" fill-opacity=".15"/>{stem * bool(line)}{label}</g>'
        )
    return shapes, ends


def _word(word: Word, form: list[Part], x: float, baseline: int, y: int) -> str:
    written = "".join(
        f'<text x="{(left + right) / 2:.1f}" y="{baseline}"{_held(text, right - left)}>{_safe(text)}</text>'
        for text, _, _, left, right in form
    )
    parts = [f'<g class="form" font-size="{FORM_SIZE}" font-weight="500" fill="{INK}">{written}</g>']
    if word.upos:
        tag = _text("tag", word.upos, x, y, LABEL_SIZE, MUTED, 600)
        parts.append(f'<g data-kind="upos" data-label="{_safe(word.upos)}">{tag}</g>')
        y += LINE
    for row, (morpheme, width) in enumerate(zip(word.morphemes, _morpheme_widths(word), strict=False)):
        held = "" if is_familiar(morpheme.form) else _held(morpheme.form, width)
        parts.append(
            f'<text class="morpheme" x="{x:.1f}" y="{y + row * LINE}"{held} font-size="{MORPHEME_SIZE}" fill="{INK}" '
            f'data-kind="morpheme" data-label="{_safe(morpheme.tag)}">{_safe(morpheme.form)} '
            f'<tspan class="tag" font-size="10" fill="{MUTED}">{_safe(morpheme.tag)}</tspan></text>'
        )
    return f'<g class="word" data-word="{word.id}">{"".join(parts)}</g>'


def _held(text: str, width: float) -> str:
    """The attributes that hold text to a width: by its spacing, or by its glyphs too if they may be far off."""
    return f' textLength="{width:.1f}"' + ' lengthAdjust="spacingAndGlyphs"' * (not is_familiar(text))


def _run_together(word: Word, following: Word) -> bool:
    """Whether a space is missing between them. Punctuation needs none."""
    return word.end == following.start and word.form[-1:].isalnum() and following.form[:1].isalnum()


def _caret(x: float, y: int) -> str:
    """The proofreader's mark for a space to be put in."""
    return f'<path d="M{x - 4:.1f} {y - 4}l4 8l4 -8" fill="none" stroke="currentColor" stroke-width="1.2"/>'


def _disputed_legend(y: int) -> tuple[str, float]:
    dashes = f'<path d="M{MARGIN} {y - 4}h28" stroke="currentColor" stroke-width="1.4" stroke-dasharray="4 4"/>'
    return _legend(dashes, "The two parsers first disagreed", DISPUTED, y)


def _unspaced_legend(y: int) -> tuple[str, float]:
    return _legend(_caret(MARGIN + 14, y - 4), "The text has no space here", MUTED, y)


def _legend(mark: str, meaning: str, colour: str, y: int) -> tuple[str, float]:
    text = _text("label", meaning, MARGIN + 36, y, LABEL_SIZE, "currentColor")
    shape = f'<g class="legend" color="{colour}" text-anchor="start">{mark}{text}</g>'
    return shape, 2 * MARGIN + 36 + _width(meaning, LABEL_SIZE)


def _text(name: str, text: str, x: float, y: int, size: int, colour: str, weight: int = 400) -> str:
    look = f'font-size="{size}" font-weight="{weight}" fill="{colour}"'
    return f'<text class="{name}" x="{x:.1f}" y="{y}" {look}>{_safe(text)}</text>'


def _safe(text: str) -> str:
    return escape(printable(text))


def _label_width(word: Word) -> float:
    return _width(word.deprel or "", LABEL_SIZE) * 1.05 + 12


def _morpheme_widths(word: Word) -> list[float]:
    widths = [_width(m.form + " ", MORPHEME_SIZE) + _width(m.tag, 10) for m in word.morphemes]
    return [*widths, _width(word.upos or "", LABEL_SIZE)]


def _width(text: str, size: int) -> float:
    return width_of(printable(text), size)
