"""The texts that speed.py times."""

import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from yeonri.formats.corpora import read_corpus
from yeonri.options import AnalyserName, Options
from yeonri.segmentation.sentences import Splitter
from yeonri.text.normalise import is_blank

GIVEN = Options("sejong", split="lines", morphemes=False)
PAGE, LONG, ARTICLES = 30, 200, 150
SPACES_LOST = 0.3


@dataclass(frozen=True)
class Workload:
    name: str
    text: str
    """Names the text, which several workloads may share."""
    calls: list[list[str]]
    """Each call waits for its answer before the next is made."""
    sentences: int
    warm_up: list[str]
    options: Options = GIVEN
    analyser: AnalyserName = "kiwi"


def workloads(data: Path, bulk_size: int) -> dict[str, Workload]:
    examples = list(read_corpus(data / "klue-ner-dev.tsv"))
    news, chat = (
        list(dict.fromkeys(example.span.text.strip() for example in examples if example.name.endswith(source)))
        for source in ("wikitree", "nsmc")
    )
    warm_up, news = news[:100] + chat[:100], news[100:]
    chance = random.Random(0)
    reviews = ["".join(c for c in text if c != " " or chance.random() > SPACES_LOST) for text in chat[100:]]
    warm_up += [text.replace(" ", "") for text in chat[:5]]
    chat = [text for text in chat[100:] if len(text.split()) <= 10]
    articles = (data / "wikipedia.txt").read_text(encoding="utf-8").split("\n\n")[-ARTICLES:]
    splitter = Splitter()
    lines = (data / "sentences.txt").read_text(encoding="utf-8").split("\n")
    bulk = [text for text in dict.fromkeys(map(str.strip, lines)) if not is_blank(text)][:bulk_size]
    words = " ".join(text.rstrip(".") for text in news).split()
    long = [" ".join(words[at : at + LONG]) + "." for at in range(0, len(words) - LONG, LONG)]

    def given(name: str, texts: list[str], size: int = 0) -> Workload:
        calls = [texts[at : at + size] for at in range(0, len(texts), size)] if size else [texts]
        return Workload(name, name, calls, len(texts), warm_up)

    def variant(workload: Workload, suffix: str, **changes: Any) -> Workload:
        return replace(workload, name=f"{workload.name}, {suffix}", options=replace(workload.options, **changes))

    def with_each_analyser(key: str, workload: Workload) -> dict[str, Workload]:
        fast = replace(variant(workload, "`fast` morphemes", morphemes=True), analyser="fast")
        return {key: workload, f"{key} fast": fast, f"{key} kiwi": variant(workload, "Kiwi's", morphemes=True)}

    in_articles = sum(1 for article in articles for _ in splitter.split(article, "auto"))
    raw = Workload("Raw articles", "articles", [articles], in_articles, warm_up, replace(GIVEN, split="auto"))
    return {
        "bulk": given(f"{len(bulk):,} mixed sentences", bulk),
        **with_each_analyser("news", given("News", news)),
        "news ud": variant(given("News", news), "`ud`", scheme="ud"),
        **with_each_analyser("reviews", given("Badly spaced reviews", reviews)),
        **with_each_analyser("articles", raw),
        "chat": given("Short chat", chat),
        "long": given(f"{LONG}-word sentences", long),
        "page": given(f"A page of {PAGE} a call", news, PAGE),
        **with_each_analyser("one", given("One news sentence a call", news[:600], 1)),
    }
