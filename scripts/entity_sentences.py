"""Make sentences that teach entities, in KLUE-NER's format.

    python scripts/entity_sentences.py CORPUS... --out NEW.tsv --swapped 100000 --generated 30000

Swapped sentences are the corpora's own with other names in them, so that a model must read the context. Generated ones
follow entity_sentences.toml, and hold what the corpora lack: forms, signatures, chat, shopping reviews, Latin names,
phone numbers and codes. As in KLUE-NER, phone numbers are not entities.
"""

import argparse
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from yeonri.formats.corpora import EntitySpan, read_corpus

PATTERNS = Path(__file__).with_suffix(".toml")
NAMES = ("PS", "LC", "OG")
SWAPPED_SHARE, LATIN_SHARE, NEW_NAME_SHARE = 0.8, 0.03, 0.15
"""Of names: those replaced; of those, by a Latin one; of Korean full names, by a generated one."""
MOST_COPIES = 8
"""A name is drawn as often as the corpora have it, up to this."""
LATIN = {"PS": "{latin_person}", "LC": "{latin_place}", "OG": "{latin_organisation}"}
LOANWORD = re.compile(r"(?<!\S)([가-힣]{0,3}[프트스즈드크브츠션템틱팅킹][가-힣]{0,2})[을를](?!\S)")
SLOT = re.compile(r"\{(?:([A-Z]+):)?([^{}]+)\}|#")
NO_FINAL, FINAL_RIEUL, OTHER_FINAL = range(3)


class Labelled(NamedTuple):
    text: str
    entities: Sequence[EntitySpan]


def final_of(text: str) -> int:
    """How a text's last sound ends, which decides the particle after it: 서울 has ㄹ, and so has Brazil."""
    last = text[-1]
    if "가" <= last <= "힣":
        return {0: NO_FINAL, 8: FINAL_RIEUL}.get((ord(last) - ord("가")) % 28, OTHER_FINAL)
    return FINAL_RIEUL if last in "l178" else OTHER_FINAL if last in "mngk036" else NO_FINAL


def shape_of(name: str, label: str) -> tuple[object, ...]:
    """Names of one shape can stand for each other. Long places and organisations also share their last letter."""
    hangul = bool(re.fullmatch("[가-힣 ]+", name))
    ending = name[-1] if label != "PS" and hangul and len(name) > 4 else final_of(name)
    return label, hangul, name.isascii(), " " in name, min(len(name), 4), ending


class Writer:
    """Writes sentences by the patterns and from the corpora. The same seed gives the same sentences."""

    def __init__(self, corpus: Sequence[Labelled], seed: int) -> None:
        self._chance = random.Random(seed)
        self._lists: dict[str, list[str]] = {
            name: [word.replace("_", " ") for word in entries.split()] if isinstance(entries, str) else entries
            for name, entries in tomllib.loads(PATTERNS.read_text(encoding="utf-8")).items()
        }
        self._named = [sentence for sentence in corpus if any(label in NAMES for _, _, label in sentence.entities)]
        counts = Counter((text[a:b], label) for text, entities in corpus for a, b, label in entities if label in NAMES)
        self._names: dict[tuple[object, ...], list[str]] = defaultdict(list)
        for (name, label), count in counts.items():
            if count == max(counts[name, other] for other in NAMES):
                self._names[shape_of(name, label)] += [name] * min(count, MOST_COPIES)
        names = {name for name, _ in counts}
        loanwords = Counter(word for text, _ in corpus for word in LOANWORD.findall(text) if word not in names)
        self._lists["loanword"] = [w for w, count in loanwords.items() if count > 1 and len(w) > 1] or ["{goods}"]
        companies = [name for (name, label), count in counts.items() if label == "OG" and count >= MOST_COPIES]
        self._lists["organisation"] = [name for name in companies if name.isalpha()] or ["{made_company}"]

    def generated(self) -> Iterator[Labelled]:
        while True:
            yield self.fill("{sentence}")

    def fill(self, pattern: str, before: Labelled = Labelled("", ())) -> Labelled:  # noqa: B008
        """`before`, followed by the pattern with its slots filled."""
        text, entities = before
        done = 0
        for slot in SLOT.finditer(pattern):
            text, done = text + pattern[done : slot.start()], slot.end()
            label, name = slot.groups()
            if name is None:
                text += self._chance.choice("0123456789")
            elif "/" in name:
                after_consonant, after_vowel = name.split("/")
                vowel_like = (NO_FINAL, FINAL_RIEUL) if after_vowel == "로" else (NO_FINAL,)
                text += after_vowel if final_of(text) in vowel_like else after_consonant
            else:
                start = len(text)
                text, entities = self.fill(self._chance.choice(self._lists[name]), Labelled(text, entities))
                entities = [*entities, (start, len(text), label)] if label else entities
        return Labelled(text + pattern[done:], entities)

    def swapped(self) -> Iterator[Labelled]:
        for old in cycle(self._chance.sample(self._named, len(self._named))):
            text, entities, done = "", [], 0
            for start, end, label in old.entities:
                text += old.text[done:start]
                name = old.text[start:end]
                if label in NAMES and self._chance.random() < SWAPPED_SHARE:
                    name = self._other_name(name, label)
                entities.append((len(text), len(text) + len(name), label))
                text, done = text + name, end
            yield Labelled(text + old.text[done:], entities)

    def _other_name(self, name: str, label: str) -> str:
        if len(name) > 1 and self._chance.random() < LATIN_SHARE:
            return self.fill(LATIN[label]).text
        shape = shape_of(name, label)
        if label == "PS" and self._chance.random() < NEW_NAME_SHARE:
            new = self.fill("{full}").text
            if shape_of(new, label) == shape:
                return new
        return self._chance.choice(self._names.get(shape) or [name])


def klue_rows(sentence: Labelled) -> str:
    tags = ["O"] * len(sentence.text)
    for start, end, label in sentence.entities:
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    return "".join(map("{}\t{}\n".format, sentence.text, tags)) + "\n"


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("corpora", type=Path, nargs="+")
    command.add_argument("--out", type=Path, required=True)
    command.add_argument("--swapped", type=int, default=0, metavar="N")
    command.add_argument("--generated", type=int, default=0, metavar="N")
    command.add_argument("--seed", type=int, default=0)
    command.add_argument("--avoid", nargs="*", default=[], metavar="WORD", help="words that tests ask about")
    arguments = command.parse_args()
    examples = (example for path in arguments.corpora for example in read_corpus(path))
    writer = Writer([Labelled(example.span.text, example.entities or ()) for example in examples], arguments.seed)
    with arguments.out.open("x", encoding="utf-8") as file:
        for sentences, count in ((writer.swapped(), arguments.swapped), (writer.generated(), arguments.generated)):
            allowed = (new for new in sentences if not any(word in new.text for word in arguments.avoid))
            file.writelines(map(klue_rows, islice(allowed, count)))


if __name__ == "__main__":
    main()
