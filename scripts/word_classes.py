"""Sort verbs and nouns into the classes that the predicate rules ask about, by how a parsed corpus uses them.

    python scripts/word_classes.py silver-sejong.conllu server/yeonri/document/grammar/classes

The corpus needs Sejong-style trees, and some hundreds of thousands of sentences.
"""

import argparse
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

CREDIT = """\
# Model-labelled: scripts/word_classes.py counted them in parses of the bundled model's training text,
# which is mostly Korean Wikipedia (CC BY-SA) and NSMC reviews (CC0)."""
MARKED_NOUN = re.compile("([가-힣]+?)들?(에게|한테|에서|에|이|가|은|는|을|를)")
CASES = {"한테": "에게", "가": "이", "는": "은", "를": "을"}
Table = dict[str, Counter[str]]


class Counts(NamedTuple):
    cases: Table
    """For each noun, its particles."""
    verbs: Table
    """For each verb, its `uses` outside relative clauses, how many had an `object`, and how many a `quotation`."""
    subjects: Table
    """For each verb, its subjects."""
    nominatives: Table
    """Those of them that have 이/가. A noun with 은/는 may be only a topic."""
    objects: Table


def trees(path: Path) -> Iterator[list[tuple[str, int, str]]]:
    """The form, head and relation of each word. The product's reader would take many times as long."""
    words: list[tuple[str, int, str]] = []
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            if line[0].isdigit():
                _, form, _, _, _, _, head, relation, _ = line.split("\t", 8)
                words.append((form.rstrip(".,!?"), int(head), relation))
            elif words:
                yield words
                words = []


def count(path: Path) -> Counts:
    from kiwipiepy import Kiwi

    kiwi = Kiwi(load_multi_dict=False)

    @cache
    def verb_of(form: str) -> str | None:
        """먹다 for 먹었다. Passives in 어지다 and causatives in 게 하다 take other arguments, and are left out."""
        tokens = kiwi.tokenize(form) if re.fullmatch("[가-힣]+", form) else []
        for place, token in enumerate(tokens):
            if token.tag.startswith(("VV", "XSV")):
                changed = any(later.form in ("지", "게") and later.tag != "EC" for later in tokens[place + 1 :])
                return None if changed else "".join(each.form for each in tokens[: place + 1]) + "다"
            if not token.tag.startswith(("NNG", "XR", "XPN", "XSN")):
                break
        return None

    tables: list[Table] = [defaultdict(Counter) for _ in Counts._fields]
    counts = Counts(*tables)
    for words in trees(path):
        verbs = {place: verb_of(form) for place, (form, _, relation) in enumerate(words, 1) if relation[:2] == "VP"}
        for place, (form, head, relation) in enumerate(words, 1):
            if (verb := verbs.get(place)) and relation != "VP_MOD":
                counts.verbs[verb]["uses"] += 1
            governor = verbs.get(head)
            if governor and words[head - 1][2] != "VP_MOD":
                counts.verbs[governor]["object"] += relation.endswith("_OBJ")
                counts.verbs[governor]["quotation"] += relation.endswith("_CMP") and form.endswith("고")
            if relation[:3] == "NP_" and (marked := MARKED_NOUN.fullmatch(form)):
                noun, case = marked[1], CASES.get(marked[2], marked[2])
                counts.cases[noun][case] += 1
                if governor and relation == "NP_SBJ":
                    counts.subjects[governor][noun] += 1
                    counts.nominatives[governor][noun] += case == "이"
                elif governor and case == "을":
                    counts.objects[governor][noun] += 1
    return counts


def share(counter: Counter[str], members: set[str]) -> float:
    return sum(count for name, count in counter.items() if name in members) / max(counter.total(), 1)


def classes(counts: Counts) -> dict[str, tuple[str, set[str]]]:
    """Each class's description and members. Shares lie well under one, because Korean leaves out what is understood."""
    cases, verbs, subjects, nominatives, objects = counts
    nouns = {noun: seen for noun, seen in cases.items() if seen.total() >= 5}
    people = {noun for noun, seen in nouns.items() if seen["에게"] >= max(2, 0.7 * seen["에"])}
    transitive = {verb for verb, seen in verbs.items() if seen["uses"] >= 3 and seen["object"] >= 0.38 * seen["uses"]}

    # An organisation is no person, yet it speaks and acts.
    speech = {verb for verb, seen in verbs.items() if seen["quotation"] >= max(3, 0.04 * seen["uses"])}
    speech -= {verb for verb in speech if verb.endswith("되다") or share(subjects[verb], people) < 0.1}
    speech -= {"하다", "보다", "있다"}  # too general to tell
    deeds: Table = defaultdict(Counter)
    for verb, seen in subjects.items():
        for noun, times in seen.items():
            deeds[noun][verb] += times
    organisations = {
        noun
        for noun, seen in deeds.items()
        if seen.total() >= 6 and share(seen, speech) >= 0.12 and share(seen, transitive) >= 0.5
        if noun[1:] and noun not in people and cases[noun]["에서"] and cases[noun]["을"] <= 1.2 * seen.total()
    }

    actors = {
        noun
        for noun, seen in deeds.items()
        if seen.total() >= 4 and share(seen, transitive) >= 0.6 and cases[noun]["을"] <= 0.4 * seen.total()
        if noun[1:] and noun not in people and noun not in organisations and cases[noun]["이"] >= 2
    }
    actors = {noun for noun in actors if cases[noun]["에"] <= deeds[noun].total()}

    places = {noun for noun, seen in nouns.items() if seen["에서"] >= max(3, 0.12 * seen.total())} - people
    agents = people | organisations
    things = {noun for noun, seen in nouns.items() if seen["에"] + seen["을"] >= 0.35 * seen.total()} - agents
    known = {verb: seen for verb, seen in nominatives.items() if seen.total() >= 3}
    agentive = {verb for verb, seen in known.items() if share(seen, agents) > 1.7 * share(seen, things)}
    common = {verb: seen for verb, seen in subjects.items() if seen.total() >= 8}
    impersonal = {verb for verb, seen in common.items() if share(seen, things) >= 1.1 * share(seen, agents)} - agentive
    official = {verb for verb in transitive if share(subjects[verb], organisations) >= 0.09}
    of_places = {verb for verb in transitive if share(objects[verb], places) >= 0.3}
    of_people = {verb for verb in transitive if share(objects[verb], people) >= 0.2}
    quoting = {verb for verb, seen in verbs.items() if seen["quotation"] >= max(2, 0.015 * seen["uses"])}
    return {
        "people": ("Nouns for people and animals, which take 에게", people),
        "organisations": ("Nouns for bodies that act as people do", organisations),
        "actors": ("Other nouns that are mostly the subjects of transitive verbs", actors),
        "places": ("Nouns that often take 에서", places),
        "transitive": ("Verbs that usually take an object", transitive),
        "agentive": ("Verbs whose subject is seldom a thing", agentive),
        "impersonal": ("Verbs whose subject is often a thing", impersonal),
        "official": ("Verbs whose subject is often an organisation", official),
        "quoting": ("Verbs that take a quoted clause", quoting),
        "of_people": ("Verbs whose object is often a person", of_people),
        "of_places": ("Verbs whose object is often a place", of_places),
    }


def write(counts: Counts, folder: Path) -> None:
    for name, (description, members) in classes(counts).items():
        words = textwrap.fill(" ".join(sorted(members)), 70)
        (folder / f"{name}.txt").write_text(f"# {description}.\n{CREDIT}\n{words}\n", encoding="utf-8")


if __name__ == "__main__":
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("corpus", type=Path)
    command.add_argument("folder", type=Path)
    arguments = command.parse_args()
    write(count(arguments.corpus), arguments.folder)
