import runpy
import sys

from support.toys import FIXTURES, KLUE_NER
from yeonri.formats.corpora import read_corpus

SCRIPT = runpy.run_path(FIXTURES.parents[1] / "scripts" / "entity_sentences.py")


def written(monkeypatch, path, *arguments):
    monkeypatch.setattr(sys, "argv", ["entity_sentences.py", str(KLUE_NER), f"--out={path}", *arguments])
    SCRIPT["main"]()
    return list(read_corpus(path))


def outside_names(example):
    text = example.span.text
    for start, end, label in reversed(example.entities):
        text = text[:start] + (f"<{label}>" if label in SCRIPT["NAMES"] else text[start:end]) + text[end:]
    return text


def test_swapping_changes_only_the_names(monkeypatch, tmp_path):
    old = list(read_corpus(KLUE_NER))
    new = written(monkeypatch, tmp_path / "new.tsv", "--swapped=100")
    assert len(new) == 100 and {*map(outside_names, new)} <= {*map(outside_names, old)}
    assert len({example.span.text for example in new} - {example.span.text for example in old}) > 10


def test_generated_sentences_are_whole_and_avoid_the_given_words(monkeypatch, tmp_path):
    new = written(monkeypatch, tmp_path / "new.tsv", "--generated=2000", "--avoid", "김", "Seoul")
    assert not any(word in example.span.text for example in new for word in ("김", "Seoul", "{", "#", "_"))
    names = [(example.span.text[start:end], label) for example in new for start, end, label in example.entities]
    assert {label for _, label in names} == {"DT", "LC", "OG", "PS", "QT", "TI"}
    assert all(name == name.strip() and not name.startswith("010") for name, _ in names)


def test_particles_agree_and_stay_outside_the_name():
    writer = SCRIPT["Writer"]([], 0)
    assert writer.fill("서울{으로/로} 부산{으로/로} 민수{아/야} 길동{아/야}").text == "서울로 부산으로 민수야 길동아"
    text, entities = writer.fill("야 {PS:given}{아/야}")
    assert entities == [(2, len(text) - 1, "PS")]
