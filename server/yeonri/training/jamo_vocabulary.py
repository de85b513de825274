"""Learning the affix-aware jamo BPE: merges come from text cut where Kiwi finds an affix, so they rarely cross one."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, trainers
from tqdm import tqdm

from yeonri.columns import Span
from yeonri.text import subwords
from yeonri.text.featurisers.jamo import SYLLABLES, TOKENIZER
from yeonri.text.morphemes import Analyser
from yeonri.text.words import tokenize

AFFIX_TAGS = ("J", "E", "XS", "VCP")
_BATCH = 1000


def learn(texts: Sequence[str], settings: Mapping[str, Any], folder: Path) -> dict[str, int]:
    """Write the tokenizer and the syllable list into `folder`. Returns their sizes, which the network needs."""
    pieces: Counter[str] = Counter()
    characters: Counter[str] = Counter()
    kiwi = Analyser().kiwi
    for first in tqdm(range(0, len(texts), _BATCH), desc="learning subwords", unit_scale=_BATCH, disable=None):
        tokenized = tokenize([Span(text) for text in texts[first : first + _BATCH]], split_punctuation=True)
        for row, text in enumerate(tokenized.texts):
            characters.update(text)
            starts = tokenized.piece_starts[tokenized.char_offsets[row] : tokenized.char_offsets[row + 1]].nonzero()[0]
            pieces.update(cut_at_affixes(text, starts.tolist(), kiwi.tokenize(text)))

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
    tokenizer.train_from_iterator(([piece] * n for piece, n in pieces.items() if known.issuperset(piece)), trainer)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    (folder / SYLLABLES).write_text(json.dumps(syllables, ensure_ascii=False), encoding="utf-8")
    return {"subwords": tokenizer.get_vocab_size(), "syllables": len(syllables) + 2}


def cut_at_affixes(text: str, piece_starts: Sequence[int], morphemes: Sequence[Any]) -> Iterator[str]:
    """The jamo of normalised text, cut before each piece and each affix, even one that is a final consonant."""
    cuts = {(start, 0) for start in piece_starts}  # a character, and a jamo within it
    for morpheme in morphemes:
        if morpheme.tag.startswith(AFFIX_TAGS) and morpheme.form and morpheme.start < len(text):
            jamo = subwords.to_jamo(text[morpheme.start])
            affix = subwords.to_jamo(morpheme.form)
            if len(jamo) == 3 and jamo[2] in (affix[0], affix[-1]) and jamo[0] != affix[0]:
                cuts.add((morpheme.start, 2))
            elif jamo[0] == affix[0]:
                cuts.add((morpheme.start, 0))
    for (start, skip), (stop, keep) in pairwise([*sorted(cuts), (len(text), 0)]):
        piece = (subwords.to_jamo(text[start:stop]) + subwords.to_jamo(text[stop : stop + 1])[:keep])[skip:].strip()
        spaced = skip == 0 and (start == 0 or text[start - 1] == " ")
        if piece:
            yield subwords.AFTER_SPACE * spaced + piece
