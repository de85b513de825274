"""Where punctuation and line breaks end a sentence.

Every decision reads a bounded distance each way, and raises `Unsettled` rather than guess at text that has not yet
arrived. That is why a stream splits exactly as the whole text does.
"""

import re
from typing import NamedTuple

from yeonri.options import MAX_CHARACTERS
from yeonri.segmentation import endings
from yeonri.segmentation.doubts import morphemes_of
from yeonri.text.normalise import is_blank, is_normal, normalise

BEHIND = 256
"""How far before a sentence's start its rules may read."""
QUOTE_REACH = 600
"""A quotation or bracket that stays open for longer is taken as never closed."""
TITLE_REACH = 100
"""The same for <, which is also a sign."""
DEEPEST = 4
"""Quotations within quotations."""
WORD_REACH = 48
LINE_REACH = 200
"""How far the rules read for the next few words, and for the next line."""
LINE_OPENING = 16
"""How much of the next line the reader is shown."""
FULL_LINE = 30
"""A shorter line is taken as wrapped only if its sentence has plainly begun."""
WRAPPED_LINES = 8
"""A wrapped sentence reaches its full stop within this many."""
NARROWER, WIDER, SLACK = 0.6, 1.4, 4
"""Lines wrapped to one width differ by no more than these factors, and these characters."""
WIDEST_LINE = 120
"""Nobody wraps text wider than this."""

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_STOPS = ".?!…。．？！｡‼⁇⁈⁉"
_PAIRS = dict(zip("\"'“‘([{「『《〈【«（［＂<", "\"'”’)]}」』》〉】»）］＂>", strict=True))
_LOOKALIKES = {"“": '"', "‘": "'", '"': "”", "'": "’"}
"""Editors curl one mark of a pair and not the other: “없다"고."""
_OPENERS = {closer: opener for opener, closer in _PAIRS.items()}
_BRACKETS = "([{（［【"
_CLOSERS = re.escape("".join(_PAIRS.values()))
_UNSEEN = "\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff"

_event = re.compile(f"[{_BREAKS}{_STOPS}{re.escape(''.join(_PAIRS))}]")
# The usual end of a sentence, with nothing that `endings.QUOTING` could match after it, needs no closer look:
# 온다. 우산을
_plain_stop = re.compile(
    r"(?<=[가-힣][다요])\.(?:[\r\n]| (?:(?![이라란였])[가-힣]{2}|"
    r"(?![이라란며는을를에의와과로였])[가-힣A-Z0-9]|이[ 가-힣](?<![라란다었])))"
)
_pair = {
    opener: re.compile(f"[{re.escape(opener + closer + _LOOKALIKES.get(opener, ''))}{_BREAKS}]")
    for opener, closer in _PAIRS.items()
}
_bracket = re.compile(r"[(\[]")
_break = re.compile(f"[{_BREAKS}]")
# What a full stop takes with it: closing marks and markup, footnotes, laughter or emoji, and an aside that is glued to
# it or ends the line. As in 온다.”[주 1] ㅋㅋ and 맛있다. (내돈내산)
_tail = re.compile(
    rf"(?:{endings.DECORATION}|[{_STOPS}{_UNSEEN};]|[”’」』》〉)\]）]|[\"'＂](?![\w“‘(])|{endings.FOOTNOTE}|</\w+>|\*+(?!\S)"
    rf"|{endings.ASIDE}(?!\w)| {endings.ASIDE} *$|[ \xa0]+(?=[{_STOPS}]+(?!\w))"
    rf"|[ \xa0]+{endings.DECORATION}(?:{endings.DECORATION}|[{_UNSEEN};])*(?![\w.]))*"
)
_ends_in_stop = re.compile(rf"[{_STOPS}][{_CLOSERS}]*$")  # 온다.”
_after_last_stop = re.compile(rf"(?<=[{_STOPS}])(?: ?{endings.ASIDE}|{endings.FOOTNOTE})+$")  # the [1] of 온다.[1]
_ends_in_flourish = re.compile(rf"{endings.DECORATION}$")  # 좋아요 :)
_marker = re.compile(  # 가, IV, 1.2 or 제1장, before the full stop of a list
    r"[-*•(\[]? ?(?:[가나다라마바사아자차카타파하ㄱ-ㅎ]|[IVXivxⅠ-ⅻ]+|[A-Za-z]?\d+(?:[.-]\d+)*|제 ?\d+ ?[장조절항편])"
)
_abbreviation = re.compile(  # Dr, or the J of J. K.
    r"(?<![A-Za-z])(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Co|Corp|Ltd|Bros|No|no|Vol|vol|Fig|Op|op|pp|vs|VS|etc|cf|al|ed"
    r"|[Ff]eat|ft|[Vv]er|Ph|Rev|Gen|Dept|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)
_number = re.compile(r"(?:^|[ (\[~'’-])\d{1,4}(?:\.\d{1,2})*$")  # the parts of 2024. 3. 15.
_item = re.compile(  # how a line of a list opens: -, ①, 1) or 제2조
    r"[-*•·▪◦‣※#>|■-◿①-⓿☞→]|\(?(?:\d{1,2}|[가나라마바사A-Za-z])[.)] (?!\d+\.)|제 ?\d+ ?[장조절](?![가-힣])|\["
)
_prose_stop = re.compile(r"[가-힣)\"”'’a-z][.?!]")  # 온다. but not 3.5
_GOING_TAGS = ("J", "EC", "ETM", "MA", "MM")


class Unsettled(Exception):
    """The answer depends on text that is still to come."""


class Stretch(NamedTuple):
    """Text up to the next boundary. It may still hold sentences that no mark divides."""

    end: int
    quoted: list[tuple[int, int]]
    """The parts that must stay whole."""
    endless: bool = False
    """Whether it was stopped by the length limit."""


class Scanner:
    """Reads one text. Unless that is `complete`, more of it may follow."""

    def __init__(self, text: str, *, complete: bool) -> None:
        self._text = text
        self._complete = complete

    def stretch(self, start: int) -> Stretch:
        """The stretch that begins at a visible character."""
        text, limit, at = self._text, start + MAX_CHARACTERS + 1, start
        quoted: list[tuple[int, int]] = []
        while event := _event.search(text, at, limit):
            mark, at = event[0], event.end()
            if mark == "." and _plain_stop.match(text, at - 1):
                return Stretch(at, quoted)
            if mark in _PAIRS:
                if (close := self._closing(at - 1)) is None:
                    continue
                quoted.append((at - 1, close))
                at, ends = self._after_quotation(start, at - 1, close)
            elif mark in _BREAKS:
                at, ends = self._after_break(start, at - 1)
            else:
                at, ends = self._after_stop(start, at - 1)
            if ends:
                return Stretch(at, quoted)
        end = self._reach(max(limit, at))
        return Stretch(end, quoted, end >= limit)

    def _reach(self, end: int) -> int:
        """`end`, or the end of the text if that comes first."""
        if end > len(self._text) and not self._complete:
            raise Unsettled
        return min(end, len(self._text))

    def _line_end(self, at: int, reach: int) -> int:
        """Where this line ends, looking no further than `reach`."""
        found = _break.search(self._text, at, at + reach)
        return found.start() if found else self._reach(at + reach)

    def _next_line(self, at: int) -> int:
        """Where the line after the break at `at` starts."""
        return at + 1 + (self._text[at] == "\r" and self._text[at + 1 : self._reach(at + 2)] == "\n")

    def _before(self, start: int, at: int) -> str:
        return _clean(self._text[max(start, at - WORD_REACH) : at])

    def _after(self, at: int) -> str:
        """The next few words on this line."""
        return _clean(self._text[at : self._line_end(at, WORD_REACH)])

    def _past_tail(self, at: int) -> int:
        ahead = self._text[at : self._line_end(at, WORD_REACH)]
        length = tail.end() if (tail := _tail.match(ahead)) else 0
        if _bracket.search(ahead) and not is_normal(ahead):  # a footnote or an aside may be in decomposed Hangul
            clean = normalise(ahead)
            if (tail := _tail.match(clean.text)) and tail.end():
                length = max(length, clean.ends[tail.end() - 1])
        return at + length

    def _closing(self, at: int) -> int | None:
        """Just past the mark that closes the one at `at`, if it opens something that is closed in this paragraph."""
        text, opener = self._text, self._text[at]
        closer, previous = _PAIRS[opener], text[at - 1 : at]
        if (opener == closer and previous.isascii() and previous.isalnum()) or (
            opener == "(" and previous in (":", ";")
        ):
            return None  # an apostrophe, inches, or a sad face
        if opener == closer and text[at + 1 : self._reach(at + 2)].isspace() and previous.strip():
            return None
        if opener == "<" and not (self._glued(at + 1) and previous not in (">", "_", ".")):
            return None  # a < b, <-, or a face
        reach = TITLE_REACH if opener == "<" else QUOTE_REACH
        depth, position, crossed = 1, at + 1, False
        while found := _pair[opener].search(text, position, at + reach):
            position = found.end()
            if found[0] in _BREAKS:
                crossed = crossed or bool(_ends_in_stop.search(self._before(at, found.start())))
                position = self._next_line(found.start())
                if found[0] == "\u2029" or is_blank(text[position : self._line_end(position, LINE_REACH)]):
                    return None
            elif found[0] in "'’" and self._latin(position - 2) and self._latin(position):
                continue  # it's
            elif opener != closer and (found[0] == opener or (found[0] in "\"'" and text[position - 2] in " (")):
                if (depth := depth + 1) > DEEPEST:
                    return None
            elif opener == closer != found[0] and _OPENERS[found[0]] in text[at:position]:
                continue  # it closes a curled one within
            elif opener == closer and text[position - 2].isspace() and self._glued(position):
                return None  # this one opens another
            elif (depth := depth - 1) == 0:
                # Lines that end in full stops are sentences, unless the text goes on to quote them.
                return position if not crossed or self._quotes(position) else None
        self._reach(at + reach)
        return None

    def _glued(self, at: int) -> bool:
        return self._text[at : self._reach(at + 1)].isalnum()

    def _latin(self, at: int) -> bool:
        return "a" <= self._text[at : self._reach(at + 1)] <= "z"

    def _quotes(self, at: int) -> bool:
        after = self._after(at)
        return self._glued(at) or any(
            cue.match(after) for cue in (endings.QUOTING, endings.MAYBE_QUOTING, endings.SAYING)
        )

    def _after_quotation(self, start: int, opening: int, at: int) -> tuple[int, bool]:
        """Where to read on from after a closing mark, and whether the sentence ends there."""
        text = self._text
        if text[at - 2] not in _STOPS or (text[opening] in _BRACKETS and opening > start) or text[opening] in "《〈<":
            return at, False
        # A quotation inside a clause leaves that clause unfinished: 그는 “간다.” 말하고 떠났다.
        if self._quotes(at) or endings.SURELY_GOES_ON.search(self._before(start, opening)[-4:]):
            return at, False
        after = self._after(at)
        return (self._past_tail(at), True) if after and after[0] not in ",)" else (at, False)

    def _after_stop(self, start: int, at: int) -> tuple[int, bool]:
        """The same for the full stop, question mark or ellipsis at `at`."""
        text, end = self._text, self._past_tail(at)
        before, after = self._before(start, at), self._after(end)
        marks = _clean(text[at:end])
        if not after:
            return end, False  # the line break decides
        spaced = text[end].isspace()
        if not before or after[0] in ",:" or (endings.QUOTING.match(after) and not (spaced and after[0] == "와")):
            return end, False
        word = before.rpartition(" ")[2]
        final = endings.may_be_final(word)
        if marks != "." and endings.MAYBE_QUOTING.match(after):
            return end, False
        if marks[0] == "!" and "?" not in marks and _only_stressed(before):
            return end, False
        if marks[0] == "?" and word[-1] not in "까냐니나가지요죠어야" and endings.HEDGED.match(after):
            return end, False
        if marks.startswith(("..", "…")) and not re.search("[?!]", marks):
            return end, bool(endings.SURELY_FINAL.search(word[-4:]))  # `unmarked` settles the others
        if not spaced and marks[0] != "。":
            if "://" in word or "@" in word or "www." in word or not "가" <= word[-1] <= "힣" or "a" <= after[0] <= "z":
                return end, False
            return end, (final and len(word) > 1) or (marks[0] != "." and not _particle.match(after))
        return end, marks != "." or not _belongs_to_word(before, after)

    def _after_break(self, start: int, at: int) -> tuple[int, bool]:
        """The same for a line break, which ends a sentence unless that plainly goes on."""
        text, before = self._text, _after_last_stop.sub("", self._before(start, at))
        if not before or text[at] == "\u2029" or _ends_in_flourish.search(before):
            return at, True
        if _ends_in_stop.search(before[-4:]):
            bare = before.rstrip(".")
            if before[-1] in _STOPS and not (len(bare) == len(before) - 1 and _belongs_to_word(bare, "")):
                return at, True
            word = ""
        elif endings.SURELY_FINAL.search(word := before[-4:]) and not endings.SURELY_GOES_ON.search(word):
            return at, True

        following = self._next_line(at)
        line = _clean(text[following : self._line_end(following, LINE_REACH)])
        if not line or _item.match(line):
            return at, True
        if not word:
            quoting = endings.QUOTING.match(line) or endings.MAYBE_QUOTING.match(line)
            goes_on = bool(quoting) if before[-1] != "." else self._wrapped(start, at, following)
        else:
            goes_on = (
                bool(endings.SURELY_GOES_ON.search(word) or endings.QUOTING.match(line))
                or (before[-1].isascii() and before[-1].isalpha() and "a" <= line[0] <= "z" and " " in before)
                or self._wrapped(start, at, following)
                or self._inflected_to_go_on(before, line)
            )
        return (following, False) if goes_on else (at, True)

    def _wrapped(self, start: int, at: int, following: int) -> bool:
        """Whether the layout shows prose wrapped to a width: a full line, in a sentence that a full stop will end."""
        text = self._text
        behind = text[max(at - BEHIND, 0) : at]
        ending = _clean(_break.split(behind)[-1])
        sentence = _clean(text[max(start, at - BEHIND) : at])
        begun = len(sentence) != len(ending) or endings.CASE_MARKED.search(sentence)
        if len(ending) > WIDEST_LINE or ending.endswith(":"):
            return False
        if not (begun or len(ending) >= FULL_LINE) or (
            _item.match(ending) and not endings.CASE_MARKED.search(sentence)
        ):
            return False
        for _ in range(WRAPPED_LINES):
            end = self._line_end(following, LINE_REACH)
            line = _clean(text[following:end])
            if (
                not line
                or len(line) > WIDER * len(ending) + SLACK
                or _item.match(line)
                or end == following + LINE_REACH
            ):
                return False
            if _prose_stop.search(line):
                return True
            if end == len(text) or len(line) < NARROWER * len(ending):
                return False
            following = self._next_line(end)
        return False

    def _inflected_to_go_on(self, before: str, line: str) -> bool:
        """Whether a line ends in a particle or a connective, and not in a noun that is spelt like one."""
        if not endings.MAYBE_GOES_ON.match(before[-1]):
            return False
        tokens = [token for token in morphemes_of(f"{before} {line[:LINE_OPENING]}") if token.end <= len(before)]
        if not (tokens and tokens[-1].tag.startswith(_GOING_TAGS)):
            return False
        # Chat stops at connectives (먹었는데, 배고파서), so one counts only on the way to a full stop.
        return tokens[-1].tag != "EC" or bool(_prose_stop.search(line)) or before[-1] in "고며면게"


_particle = re.compile(r"(?:[이가은도만]|에서|에게|으로|처럼|보다|까지|부터|입니다)(?![가-힣])")  # as in 야호!에서


def _only_stressed(before: str) -> bool:
    return bool(endings.EXCLAIMED.search(before[-5:]) or endings.INTERJECTION.fullmatch(before))


def _belongs_to_word(before: str, after: str) -> bool:
    """Whether a full stop is part of a list marker, a date or an abbreviation."""
    if _marker.fullmatch(before) or _abbreviation.search(before[-6:]):
        return True
    if _number.search(before):
        return not ("A" <= after[:1] <= "Z" and before.isascii())
    return before[-1:].isascii() and "a" <= after[:1] <= "z"


def _clean(text: str) -> str:
    text = text.strip()
    return text if is_normal(text) else normalise(text).text
