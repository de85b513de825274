"""Drawings as Chromium lays them out, in fonts of different widths."""

import unicodedata
from itertools import combinations, pairwise
from random import Random

import pytest

from support.handmade import sentence
from yeonri.formats.svg import render

FILLERS = [
    "에서",
    "만나요",
    "★★★★",
    "━━━",
    "WWW",
    "iii",
    "2024",
    "😀😀",
    "…",
    "漢字",
    "ㅋㅋㅋ",
    "%",
    "«»",
    "Щи",
    "﷽",
    "⸻",
]
NAMES = ["서울", "김민수", "IBM", "3시", "갤럭시S24", "가"]
TYPES = ["PS", "LC", "PRODUCT", "MEDICAL_CONDITION", "상품명"]
MEASURE = """() => {
  const box = (element) => {
    const {left, right, top, bottom} = element.getBoundingClientRect();
    return [left, right, top, bottom];
  };
  const characters = (text) => {
    let at = 0;
    return [...text.textContent].map((character) => {
      const {x, width} = text.getExtentOfChar(at);
      at += character.length;
      return [character, x + text.getScreenCTM().e, x + width + text.getScreenCTM().e];
    });
  };
  const all = (selector, measure) => [...document.querySelectorAll(selector)].map(measure);
  return {
    picture: box(document.querySelector("svg")),
    characters: all(".form text", characters).flat(),
    boxes: all(".entity rect", box),
    texts: all(".form text, .morpheme, .entity text", box),
  };
}"""


@pytest.fixture(scope="module")
def measure(browser):
    page = browser.new_page()

    def measure(parsed, font):
        page.set_content(f"<style>svg {{ font-family: {font} }}</style>" * bool(font) + render(parsed))
        return page.evaluate(MEASURE)

    yield measure
    page.close()


def message(seed):
    """A long word and some short ones, full of entities and of characters that fonts disagree on."""
    random, words, entities = Random(seed), [], []
    for length in (14, 1, 1, 2, 1):
        names = random.choices(NAMES, k=length)
        entities += [(name, random.choice(TYPES)) for name in names]
        fillers = random.choices(FILLERS, k=length)
        words.append(
            f"{''.join(name + filler for name, filler in zip(names, fillers, strict=True))} 0 NP {fillers[0]}/SW"
        )
    return sentence(";".join(words), entities=entities)


@pytest.mark.parametrize("font", [None, "serif", "'DejaVu Sans'"])
@pytest.mark.parametrize("seed", range(4))
def test_boxes_hold_their_own_characters_and_nothing_overprints(measure, seed, font):
    parsed = message(seed)
    drawn = measure(parsed, font)
    for entity, (left, right, _, _) in zip(parsed.entities, drawn["boxes"], strict=True):
        assert "".join(text for text, a, b in drawn["characters"] if left < (a + b) / 2 < right) == entity.text
    for (_, _, end), (character, start, stop) in pairwise(drawn["characters"]):
        assert end - start <= max(0.3 * (stop - start), 5), character  # the room beside a glyph's ink
    for a, b in combinations(drawn["texts"], 2):
        assert min(a[1], b[1]) - max(a[0], b[0]) <= 4 or min(a[3], b[3]) - max(a[2], b[2]) <= 4
    left, right, _, bottom = drawn["picture"]
    assert all(left <= text[0] and text[1] <= right and text[3] <= bottom for text in drawn["texts"])


def test_an_entity_over_decomposed_and_run_together_words(measure):
    seoul, hall = (unicodedata.normalize("NFD", text) for text in ("서울", "시청"))
    drawn = measure(
        sentence(f"난 3 NP; ~{seoul} 3 NP; ~{hall}에 0 NP", entities=[(seoul + hall, "OG")], start=40), None
    )
    ((left, right, _, _),) = drawn["boxes"]
    assert "".join(text for text, a, b in drawn["characters"] if left < (a + b) / 2 < right) == "서울시청"
