"""KRongBERT's tokenizer: BPE over jamo that starts from the frequent affixes, and a morpheme class for each token."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from yeonri.morphology.tags import SEJONG_TAG_OF
from yeonri.text import subwords
from yeonri.text.featurisers.windows import TOKENIZER
from yeonri.training.export.destination import CLASSES
from yeonri.training.vocabulary.jamo import AFFIX_TAGS, count_pieces

FILES = TOKENIZER, CLASSES
SPECIAL_TOKENS = {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
PAD, UNK, CLS, SEP, MASK = range(len(SPECIAL_TOKENS))
MORPHEME_CLASSES = {
    "none": "",
    "common noun": "NNG XR",
    "proper noun": "NNP",
    "bound noun": "NNB",
    "pronoun or numeral": "NP NR",
    "verb": "VV",
    "adjective": "VA",
    "auxiliary or copula": "VX VCP VCN",
    "modifier": "MM MAG MAJ IC",
    "case particle": "JKS JKC JKG JKO JKB JKV JKQ",
    "other particle": "JX JC",
    "final ending": "EP EF",
    "connective ending": "EC",
    "noun or modifier ending": "ETN ETM",
    "derivational affix": "XPN XSN XSV XSA",
    "symbol or foreign": "SF SP SS SE SO SW SL SH SN",
}
_CLASS_OF = {tag: number for number, tags in enumerate(MORPHEME_CLASSES.values()) for tag in tags.split()}
_FIRST_STAND_IN = 0xF0000
"""A private-use plane."""

Merges = list[tuple[str, str]]


def learn(texts: Sequence[str], settings: Mapping[str, Any], folder: Path) -> None:
    """Write the tokenizer and its tokens' classes into `folder`."""
    counted, _ = count_pieces(texts)
    tagged: Counter[tuple[str, str]] = Counter()
    pieces, affixes, characters = Counter[str](), Counter[str](), Counter[str]()
    for (spelling, tag), count in counted.items():
        piece = unicodedata.normalize("NFD", spelling)
        tagged[piece, tag] += count
        pieces[piece] += count
        affixes[piece] += count * tag.startswith(AFFIX_TAGS)
        characters.update(dict.fromkeys(piece, count))
    jamo = subwords.to_jamo("".join(chr(subwords.FIRST_SYLLABLE + at) for at in range(subwords.SYLLABLES)))
    common = (character for character, count in characters.items() if count >= settings["least_count"])
    alphabet = sorted({subwords.AFTER_SPACE, *jamo, *map(chr, range(0x21, 0x7F)), *common})
    known = set(alphabet)
    seeds = {affix: n for affix, n in affixes.items() if n >= settings["least_affix_count"] and known.issuperset(affix)}
    merges = _merges(seeds, most=sum(map(len, seeds)), least_count=1)

    # A trainer cannot go on from given merges, so each token so far is handed to it as one character.
    seeded = _bpe(alphabet, merges)
    names = {token.id: token.value for piece in pieces for token in seeded.tokenize(piece)}
    spelt = {
        "".join(chr(_FIRST_STAND_IN + token.id) for token in seeded.tokenize(piece)): count
        for piece, count in pieces.items()
        if known.issuperset(piece)
    }
    room = settings["subwords"] - len(SPECIAL_TOKENS) - len(alphabet) - len(merges)
    spell_out = {_FIRST_STAND_IN + number: name for number, name in names.items()}
    merges += [(a.translate(spell_out), b.translate(spell_out)) for a, b in _merges(spelt, most=room, least_count=2)]

    tokenizer = _tokenizer(_bpe(alphabet, merges))
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    classes = {"names": list(MORPHEME_CLASSES), "tokens": _classes(tokenizer, tagged)}
    (folder / CLASSES).write_text(json.dumps(classes), encoding="utf-8")


def _merges(pieces: Mapping[str, int], *, most: int, least_count: int) -> Merges:
    tokenizer = Tokenizer(models.BPE())
    size = len(set("".join(pieces))) + max(most, 0)
    trainer = trainers.BpeTrainer(vocab_size=size, min_frequency=least_count, show_progress=False)
    tokenizer.train_from_iterator(([piece] * count for piece, count in pieces.items()), trainer)
    return [(left, right) for left, right in json.loads(tokenizer.to_str())["model"]["merges"]]


def _bpe(alphabet: Sequence[str], merges: Merges) -> models.BPE:
    tokens = dict.fromkeys([*SPECIAL_TOKENS.values(), *alphabet, *map("".join, merges)])
    numbers = {token: number for number, token in enumerate(tokens)}
    return models.BPE(numbers, list(dict.fromkeys(merges)), unk_token=SPECIAL_TOKENS["unk"])


def _tokenizer(model: models.BPE) -> Tokenizer:
    """It needs nothing but the `tokenizers` library: Kiwi is used only to learn it."""
    tokenizer = Tokenizer(model)
    open_syllable = Regex("(?<=[\u1161-\u1175])(?![\u11a7-\u11c2])")
    no_final = chr(subwords.NO_FINAL)
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFD(), normalizers.Replace(open_syllable, no_final)])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokenizer.decoder = decoders.Sequence([decoders.Metaspace(), decoders.Replace(no_final, "")])
    tokenizer.add_special_tokens([AddedToken(token, special=True) for token in SPECIAL_TOKENS.values()])
    tokenizer.post_processor = processors.BertProcessing((SPECIAL_TOKENS["sep"], SEP), (SPECIAL_TOKENS["cls"], CLS))
    return tokenizer


def _classes(tokenizer: Tokenizer, tagged: Mapping[tuple[str, str], int]) -> list[int]:
    """The morpheme dictionary: a token has the class of the morphemes that it most often spells or is part of."""
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    model = tokenizer.model
    for (piece, tag), count in tagged.items():
        for token in model.tokenize(piece):
            votes[token.id][_CLASS_OF.get(SEJONG_TAG_OF.get(tag, ""), 0)] += count
    votes.pop(UNK, None)
    return [votes[token].most_common(1)[0][0] if token in votes else 0 for token in range(tokenizer.get_vocab_size())]
