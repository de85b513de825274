"""Morphemes as tokens for a search index: flat, with addresses, hashtags and dictionary phrases whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, repeat
from typing import Self

import numpy as np
import regex

from yeonri.columns import Span
from yeonri.document import Morpheme
from yeonri.errors import InputError
from yeonri.morphology.joining import Whole, joined
from yeonri.morphology.matching import Matcher
from yeonri.morphology.tags import TAGS
from yeonri.text.tokenized import Morphemes, Tokenized

WEB_TAGS = ("W_URL", "W_EMAIL", "W_HASHTAG", "W_MENTION", "W_EMOJI")
CONTENT_TAGS = (
    "NNG",
    "NNP",
    "NR",
    "VV",
    "VA",
    "XR",
    "SL",
    "SH",
    "SN",
    "NA",
    "W_URL",
    "W_EMAIL",
    "W_HASHTAG",
    "W_MENTION",
)
_STEMS = {"VV", "VA", "VX", "VCP", "VCN", "XSV", "XSA"}
_DERIVED = {"XSV": "VV", "XSA": "VA"}

_may_be_web = re.compile(
    "[@#\u203c\u2049\u2122-\u2bff\u3030-\u303d\u3297\u3299\ufe0f\U0001f000-\U0001faff]|://|[wW]\\."
)
_web = regex.compile(
    r"(?P<W_URL>(?i:https?://|ftp://|(?<![A-Za-z0-9])www\.)(?:[[!-~]--[<>\"()]]|\([[!-~]--[()]]{0,200}\)|(?<=[/=_])[가-힣]++)+"
    r"(?<![.,;:!?'\]~]))"  # https://example.com/wiki/연리지, without a particle or a full stop after it
    r"|(?P<W_EMAIL>(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+)"
    r"|(?P<W_HASHTAG>(?<![A-Za-z0-9&])#(?=[\d_]*+\p{L})\w+)"  # #맛집, but not C# or #1
    r"|(?P<W_MENTION>(?<!\w)@(?:[A-Za-z_](?:\.?[A-Za-z0-9_])*|[가-힣]+))"
    r"|(?P<W_EMOJI>(?=[\p{Emoji_Presentation}[\p{Extended_Pictographic}--[©®™]]]|[\d#*]\ufe0f)\X)",
    regex.V1,
)


@dataclass(frozen=True)
class Selection:
    """Which tokens a caller wants, and how."""

    tags: frozenset[str] | None
    dictionary_form: bool

    @classmethod
    def of(cls, tags: Iterable[str] | str | None, content: bool, dictionary_form: bool) -> Self:
        """A tag may be the start of several: NN is NNG, NNP and NNB."""
        known = (*TAGS, *WEB_TAGS)
        if tags is None:
            return cls(frozenset(CONTENT_TAGS) if content else None, dictionary_form)
        wanted = (tags,) if isinstance(tags, str) else tuple(tags)
        for start in wanted:
            if not any(tag.startswith(start) for tag in known):
                raise InputError(f"no tag starts with {start[:20]!r}: choose from {', '.join(known)}")
        return cls(frozenset(t for t in (CONTENT_TAGS if content else known) if t.startswith(wanted)), dictionary_form)


def tokens_of(
    spans: Sequence[Span], tokenized: Tokenized, found: Morphemes, phrases: Matcher, selection: Selection
) -> list[list[Morpheme]]:
    """For each span, its tokens, with offsets in its document."""
    entries = (Whole(start, end, *entry.morphemes[0]) for start, end, entry in phrases.find(tokenized))
    found = joined(found, [*_web_tokens(spans, tokenized), *entries])
    if selection.dictionary_form:
        found = joined(found, _derived_verbs(found))
    forms, tags, firsts, lasts = found.forms.tolist(), found.tags.tolist(), found.starts, found.ends
    if selection.tags is not None:
        kept = np.array([name in selection.tags for name in found.tags.names])[found.tags.numbers]
        flags, firsts, lasts = kept.tolist(), firsts[kept], lasts[kept]
        forms, tags = list(compress(forms, flags)), list(compress(tags, flags))
    if selection.dictionary_form:
        forms = [form + "다" if tag in _STEMS else form for form, tag in zip(forms, tags, strict=True)]
    bounds = firsts.searchsorted(tokenized.char_offsets)
    shifts = np.array([span.start for span in spans]).repeat(bounds[1:] - bounds[:-1])
    starts, ends = ((raw + shifts).tolist() for raw in tokenized.raw(firsts, lasts))
    tokens = list(map(tuple.__new__, repeat(Morpheme), zip(forms, tags, starts, ends, strict=True)))
    return [tokens[first:stop] for first, stop in pairwise(bounds.tolist())]


def _web_tokens(spans: Sequence[Span], tokenized: Tokenized) -> Iterator[Whole]:
    """Sought in the raw text, since normalising drops the joiners in an emoji."""
    for row, span in enumerate(spans):
        if _may_be_web.search(span.text):
            first, stop = tokenized.char_offsets[row : row + 2].tolist()
            for match in _web.finditer(span.text):
                start, end = (tokenized.raw_starts[first:stop].searchsorted(match.span()) + first).tolist()
                form = match[0] if match.lastgroup == "W_EMOJI" else tokenized.texts[row][start - first : end - first]
                yield Whole(start, end, form, match.lastgroup)


def _derived_verbs(found: Morphemes) -> Iterator[Whole]:
    """공부 + 하 is the verb 공부하, and 깨끗 + 하 the adjective 깨끗하."""
    forms, tags, starts, ends = found.forms.tolist(), found.tags.tolist(), found.starts.tolist(), found.ends.tolist()
    for at, (root, suffix) in enumerate(pairwise(tags), 1):
        if suffix in _DERIVED and root in ("NNG", "XR", "MAG") and ends[at - 1] == starts[at]:
            yield Whole(starts[at - 1], ends[at], forms[at - 1] + forms[at], _DERIVED[suffix])
