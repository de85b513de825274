"""Which sentences the pipeline refuses."""

from yeonri.columns import Span
from yeonri.options import MAX_CHARACTERS, MAX_WORDS
from yeonri.segmentation.words import tokenize
from yeonri.text.normalise import is_blank


def refusal(span: Span, split_punctuation: bool) -> str | None:
    """Why this sentence cannot be parsed, if it cannot. The message never quotes the text."""
    text = span.text
    if len(text) > MAX_CHARACTERS:
        return f"the sentence has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}"
    if is_blank(text):
        return "the sentence has no visible text"
    if span.words is not None:
        count = len(span.words)
        if count <= MAX_WORDS and (error := _word_refusal(span)):
            return error
    elif len(text) > MAX_WORDS:
        count = len(tokenize([span], split_punctuation=split_punctuation).word_starts)
    else:
        return None
    return f"the sentence has {count:,} words, over the limit of {MAX_WORDS:,}" if count > MAX_WORDS else None


def _word_refusal(span: Span) -> str | None:
    if not span.words:
        return "the sentence has no words"
    blank = (number for number, (start, end) in enumerate(span.words, 1) if not span.text[start:end].strip())
    return next((f"word {number} is empty" for number in blank), None)
