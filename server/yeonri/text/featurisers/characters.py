"""Kiwi's morphemes beside the characters, over which entities are tagged, and a pretrained encoder's subwords.

It makes `words`, `morphemes` and `chars`, and with an encoder `subwords` and `windows`: see `layout`.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from yeonri.model.ragged import Array, offsets_of
from yeonri.text.featurisers import Featurised
from yeonri.text.featurisers.layout import ANALYSED_CHAR, FOLLOWS_SPACE, ROOT, STARTS_MORPHEME
from yeonri.text.featurisers.morphemes import Lexicon, ragged_of, with_roots
from yeonri.text.featurisers.windows import Windower
from yeonri.text.tokenized import SPACE, Analyse, Tokenized


class CharacterFeaturiser:
    def __init__(self, folder: Path, settings: Mapping[str, Any], analyse: Analyse) -> None:
        self._lexicon, self._analyse = Lexicon(folder), analyse
        self._windower = Windower(folder, settings["window"]) if settings.get("encoder") else None

    def featurise(self, tokenized: Tokenized, scheme: int) -> Featurised:
        found, numbers = self._analyse(tokenized), self._lexicon.numbers
        counts = found.word_counts(tokenized)
        tags = numbers("tags", found.tags.tolist())
        places = _graphemes(tokenized)
        bounds = places.searchsorted(tokenized.char_offsets)
        word_bounds = places.searchsorted(np.append(tokenized.word_starts, len(tokenized.codes)))
        ends_word = np.zeros(len(places), np.int32)
        ends_word[word_bounds[1:] - 1] = 1
        morpheme = found.starts.searchsorted(places, "right") - 1
        marks = FOLLOWS_SPACE * (np.append(0, tokenized.codes)[places] == SPACE)
        marks |= STARTS_MORPHEME * (found.starts[morpheme] == places)
        syllables = numbers("syllables", map(chr, tokenized.codes[places].tolist()))

        ones, morpheme_bounds = np.ones_like(counts), offsets_of(counts)[tokenized.word_offsets]
        words = scheme * ones, ones, counts, np.diff(word_bounds)
        parts = {
            "words": with_roots(words, tokenized.word_offsets, (scheme, 0, 1, 1)),
            "morphemes": with_roots((numbers("morphemes", found.tagged_forms()), tags), morpheme_bounds, (ROOT, ROOT)),
            "chars": with_roots(
                (syllables, tags[morpheme], marks, ends_word, 0 * marks), bounds, (ROOT, ROOT, 0, 1, 0)
            ),
        }
        if self._windower:
            in_sentence = np.split(places - tokenized.char_offsets[:-1].repeat(np.diff(bounds)), bounds[1:-1])
            tables, parts["chars"][0][:, ANALYSED_CHAR.subword_steps] = self._windower.lay_out(
                tokenized.texts, in_sentence
            )
            parts |= tables
        spans, unit_offsets = with_roots((places, places + 1), bounds, (0, 0))
        return Featurised(ragged_of(parts), unit_offsets, *spans.T)


def _graphemes(tokenized: Tokenized) -> Array:
    """The characters that begin a visible grapheme or a word."""
    begins = (tokenized.codes != SPACE) & (np.diff(tokenized.raw_starts, prepend=-1) != 0)
    begins[tokenized.word_starts] = True
    return begins.nonzero()[0]


def load(folder: Path, settings: Mapping[str, Any], analyse: Analyse) -> CharacterFeaturiser:
    return CharacterFeaturiser(folder, settings, analyse)
