"""Learning the affix-aware jamo BPE: merges come from text cut where Kiwi finds an affix, so they rarely cross one."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, trainers
from tqdm import tqdm

from yeonri.columns import Span
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.segmentation.words import tokenize
from yeonri.text import subwords
from yeonri.text.featurisers.jamo import FIRST_KNOWN_SYLLABLE, SYLLABLES, TOKENIZER
from yeonri.training.recipe import Recipe

FILES = TOKENIZER, SYLLABLES
AFFIX_TAGS = ("J", "E", "XS", "VCP")
_BATCH = 1000


def count_pieces(texts: Sequence[str]) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    """How often each piece of `cut_at_affixes` occurs with each tag, and how often each character does."""
    pieces: Counter[tuple[str, str]] = Counter()
    characters: Counter[str] = Counter()
    kiwi = plain_kiwi().kiwi
    for first in tqdm(range(0, len(texts), _BATCH), desc="learning subwords", unit_scale=_BATCH, disable=None):
        tokenized = tokenize([Span(text) for text in texts[first : first + _BATCH]], split_punctuation=True)
        for row, text in enumerate(tokenized.texts):
            characters.update(text)
            starts = tokenized.piece_starts[tokenized.char_offsets[row] : tokenized.char_offsets[row + 1]].nonzero()[0]
            pieces.update(cut_at_affixes(text, starts.tolist(), kiwi.tokenize(text)))
    return pieces, characters


def learn(texts: Sequence[str], recipe: Recipe, folder: Path) -> None:
    """Write the tokenizer and the syllable list into `folder`."""
    settings = recipe.featuriser
    pieces, characters = count_pieces(texts)
    common = [c for c, _ in characters.most_common() if c != " " and ord(c) < subwords.ALPHABET_LIMIT]
    syllables = [c for c in common if characters[c] >= settings["least_count"]][: settings["syllables"]]
    all_syllables = "".join(map(chr, range(subwords.FIRST_SYLLABLE, subwords.FIRST_SYLLABLE + subwords.SYLLABLES)))
    alphabet = sorted({subwords.AFTER_SPACE, *subwords.to_jamo(all_syllables + "".join(syllables))})
    tokenizer = Tokenizer(models.BPE(byte_fallback=True))
    trainer = trainers.BpeTrainer(
        vocab_size=settings["subwords"],
        min_frequency=2,
        special_tokens=subwords.SPECIAL_TOKENS,
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        show_progress=False,
    )
    known = set(alphabet)
    tokenizer.train_from_iterator(([piece] * n for (piece, _), n in pieces.items() if known.issuperset(piece)), trainer)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    (folder / SYLLABLES).write_text(json.dumps(syllables, ensure_ascii=False), encoding="utf-8")


def sizes(folder: Path) -> dict[str, int]:
    """What the network needs to know of a vocabulary."""
    return {
        "subwords": Tokenizer.from_file(str(folder / TOKENIZER)).get_vocab_size(),
        "syllables": len(json.loads((folder / SYLLABLES).read_bytes())) + FIRST_KNOWN_SYLLABLE,
    }


def cut_at_affixes(text: str, piece_starts: Sequence[int], morphemes: Sequence[Any]) -> Iterator[tuple[str, str]]:
    """The jamo of normalised text, cut before each piece and each affix, even one that is a final consonant.

    Each piece comes with Kiwi's tag for the morpheme that begins it.
    """
    tags = {morpheme.start: morpheme.tag for morpheme in reversed(morphemes)}
    cuts = {(start, 0): tags.get(start, "UN") for start in piece_starts}  # a character, and a jamo within it
    for morpheme in morphemes:
        if morpheme.tag.startswith(AFFIX_TAGS) and morpheme.form and morpheme.start < len(text):
            jamo = subwords.to_jamo(text[morpheme.start])
            affix = subwords.to_jamo(morpheme.form)
            if len(jamo) == 3 and jamo[2] in (affix[0], affix[-1]) and jamo[0] != affix[0]:
                cuts.setdefault((morpheme.start, 2), morpheme.tag)
            elif jamo[0] == affix[0]:
                cuts.setdefault((morpheme.start, 0), morpheme.tag)
    for (start, skip), (stop, keep) in pairwise([*sorted(cuts), (len(text), 0)]):
        piece = (subwords.to_jamo(text[start:stop]) + subwords.to_jamo(text[stop : stop + 1])[:keep])[skip:].strip()
        spaced = skip == 0 and (start == 0 or text[start - 1] == " ")
        if piece:
            yield subwords.AFTER_SPACE * spaced + piece, cuts[start, skip]
