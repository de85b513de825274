"""KRongBERT's tokenizer against multilingual BERT's, on a corpus's sentences as they are and deliberately misspelt.

python benchmarks/tokenizers_compared.py ENCODER CORPUS...
"""

import argparse
import random
from pathlib import Path

from transformers import AutoTokenizer

from yeonri.formats.corpora import read_corpus
from yeonri.text.subwords import FINALS, FIRST_SYLLABLE, SYLLABLES, VOWELS

BASELINE = "google-bert/bert-base-multilingual-cased"
MISSPELT_SHARE = 0.3
TENSE = {0: 1, 3: 4, 7: 8, 9: 10, 12: 13}
"""ㄱㄷㅂㅅㅈ to ㄲㄸㅃㅆㅉ, as in 한꾹인뜰."""
GLIDE = {0: 2, 1: 3, 4: 6, 5: 7, 8: 12, 13: 17, 18: 19, 20: 16}
"""ㅏㅐㅓㅔㅗㅜㅡㅣ to ㅑㅒㅕㅖㅛㅠㅢㅟ."""
ADDED_FINALS = (17, 19, 20, 21)
"""ㅂㅅㅆㅇ, as in 좋아용."""


def misspelt(text: str, chance: random.Random) -> str:
    """A share of the syllables get a tense initial, a glide or a needless final, whichever can apply."""
    characters = []
    for character in text:
        index = ord(character) - FIRST_SYLLABLE
        if 0 <= index < SYLLABLES and chance.random() < MISSPELT_SHARE:
            initial, vowel, final = index // (VOWELS * FINALS), index // FINALS % VOWELS, index % FINALS
            changes = [
                (TENSE.get(initial, initial), vowel, final),
                (initial, GLIDE.get(vowel, vowel), final),
                (initial, vowel, final or chance.choice(ADDED_FINALS)),
            ]
            initial, vowel, final = chance.choice([own for own in changes if own != (initial, vowel, final)] or changes)
            character = chr(FIRST_SYLLABLE + (initial * VOWELS + vowel) * FINALS + final)
        characters.append(character)
    return "".join(characters)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("encoder", help="A folder that `yeonri train krongbert` wrote.")
    arguments.add_argument("corpora", type=Path, nargs="+")
    options = arguments.parse_args()
    tokenizers = {name: AutoTokenizer.from_pretrained(name) for name in (options.encoder, BASELINE)}
    print("| Text | Tokenizer | Unknown tokens, % | Tokens a word |\n| --- | --- | --- | --- |")
    for path in options.corpora:
        clean, chance = [example.span.text for example in read_corpus(path)], random.Random(0)
        for kind, texts in (("clean", clean), ("misspelt", [misspelt(text, chance) for text in clean])):
            words = sum(len(text.split()) for text in texts)
            for name, tokenizer in tokenizers.items():
                tokens = [token for own in tokenizer(texts, add_special_tokens=False)["input_ids"] for token in own]
                unknown = 100 * tokens.count(tokenizer.unk_token_id) / len(tokens)
                print(f"| {path.name}, {kind} | {name} | {unknown:.2f} | {len(tokens) / words:.2f} |")


if __name__ == "__main__":
    main()
