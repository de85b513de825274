"""The texts that speed.py times."""

from dataclasses import dataclass, replace
from pathlib import Path

from yeonri.formats.corpora import read_corpus
from yeonri.options import Options
from yeonri.segmentation.sentences import Splitter
from yeonri.text.normalise import is_blank

GIVEN = Options("sejong", split="lines", morphemes=False)
PAGE, LONG, ARTICLES = 30, 200, 300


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


def workloads(data: Path, bulk_size: int) -> dict[str, Workload]:
    examples = list(read_corpus(data / "klue-ner-dev.tsv"))
    news, chat = (
        list(dict.fromkeys(example.span.text.strip() for example in examples if example.name.endswith(source)))
        for source in ("wikitree", "nsmc")
    )
    warm_up, news = news[:100] + chat[:100], news[100:]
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

    def variant(workload: Workload, suffix: str, options: Options) -> Workload:
        return replace(workload, name=f"{workload.name}, {suffix}", options=options)

    in_articles = sum(1 for article in articles for _ in splitter.split(article, "auto"))
    raw = Workload("Raw articles", "articles", [articles], in_articles, warm_up)
    one, in_bulk = given("One news sentence a call", news[:1500], 1), given("News", news)
    ud, with_morphemes = replace(GIVEN, scheme="ud"), replace(GIVEN, morphemes=True)
    return {
        "bulk": given(f"{len(bulk):,} mixed sentences", bulk),
        "news": in_bulk,
        "news ud": variant(in_bulk, "`ud`", ud),
        "news morphemes": variant(in_bulk, "morphemes", with_morphemes),
        "chat": given("Short chat", chat),
        "long": given(f"{LONG}-word sentences", long),
        "long ud": variant(given(f"{LONG}-word sentences", long), "`ud`", ud),
        "page": given(f"A page of {PAGE} a call", news, PAGE),
        "one": one,
        "one ud": variant(one, "`ud`", ud),
        "one morphemes": variant(one, "morphemes", with_morphemes),
        "split": variant(raw, "split", replace(GIVEN, split="auto")),
        "documents": variant(raw, "split, morphemes", Options("sejong")),
        "documents ud": variant(raw, "split, morphemes, `ud`", Options("ud")),
    }
