"""One view of a tree for both schemes: content words, each with its function words, and heads on the right.

Sejong hangs a verb from its auxiliary, and UD the auxiliary from its verb. UD hangs later conjuncts from the first,
and Sejong earlier ones from the last. Here verbs are heads as in UD, and last conjuncts as in Sejong.
"""

from dataclasses import dataclass, field

from yeonri.document.results import Morpheme, Sentence, Word

PUNCTUATION = ("SF", "SP", "SS", "SE", "SO")
NOUNS = ("NN", "NP", "NR", "NF", "XSN", "XR", "SL", "SH", "SN", "SW")
STEMS = ("VV", "VA", "XSV", "XSA", "VCP", "VCN")

ATTACHED = {"case", "cop", "mark", "punct"}
AUXILIARY = {"aux", "fixed"}
HELPERS = {
    "되": {"게", "어야", "아야"},
    "하": {"게", "어야", "아야", "려고", "으려고", "고자", "곤", "기", "듯"},
    "있": {"수", "바", "적"},
    "없": {"수", "바", "적", "리"},
    "같": {"것", "거"},
    "싶": {"듯"},
    "위하": {"기"},
    "시작": {"기"},
}
"""Full verbs that act as auxiliaries, with the endings and bound nouns after which they do."""
MODAL_NOUNS = {"것", "거", "뿐", "때문", "터", "중", "예정", "계획", "방침", "전망"}
"""With the copula, these act as auxiliaries: 갈 것이다."""
QUOTING = ("다고", "라고", "냐고", "자고", "다는", "라는", "냐는", "자는", "다며", "라며")


@dataclass(slots=True, eq=False)
class Unit:
    word: Word
    relation: str
    core: list[Morpheme]
    """Its own morphemes and those of detached particles, without punctuation."""
    auxiliaries: list[Morpheme] = field(default_factory=list)
    children: list["Unit"] = field(default_factory=list)

    @property
    def morphemes(self) -> list[Morpheme]:
        return self.core + self.auxiliaries

    @property
    def particles(self) -> list[Morpheme]:
        morphemes = self.morphemes
        stop = len(morphemes)
        while stop > 1 and morphemes[stop - 1].tag[0] == "J":
            stop -= 1
        return morphemes[stop:]

    @property
    def ending(self) -> Morpheme:
        """The last morpheme before the particles."""
        return self.morphemes[-1 - len(self.particles)]

    @property
    def is_noun(self) -> bool:
        return self.ending.tag.startswith(NOUNS)

    @property
    def stem(self) -> int | None:
        """Where its verb, adjective or copula lies in `core`."""
        stop = next((at for at, each in enumerate(self.core) if at and each[:2] == ("수", "NNB")), None)  # 할수있다
        for tags in (STEMS, ("VX",)):
            for place in reversed(range(stop or len(self.core))):
                if self.core[place].tag in tags:
                    return place
        return None

    @property
    def is_copula(self) -> bool:
        """Whether it is a noun with 이다, and not an adjective such as 현실적이다."""
        stem = self.stem
        return bool(stem and self.core[stem].tag == "VCP" and self.core[stem - 1][:2] != ("적", "XSN"))

    @property
    def function(self) -> str:
        """`SBJ` for `NP_SBJ`, and `nsubj` for `nsubj:pass`."""
        return self.relation.rpartition("_")[2].partition(":")[0]


def units_of(sentence: Sentence) -> list[Unit]:
    """The sentence's units, in order."""
    words = sentence.words
    heads = {word.id: word.head or 0 for word in words}
    units = {word.id: Unit(word, word.deprel or "", _content(word)) for word in words}
    _turn_rightwards(units, heads, "flat", "compound")
    for word in words:
        unit, host = units[word.id], units.get(heads[word.id])
        is_gloss = unit.function == "appos" and word.id > heads[word.id] and unit.stem is None
        if host and (unit.function in ATTACHED | AUXILIARY or is_gloss or not unit.core):
            _absorb(host, unit, units, heads, auxiliary=unit.function in AUXILIARY)
    _turn_rightwards(units, heads, "conj", "conj")

    previous: Unit | None = None
    for unit in list(units.values()):
        if previous and unit.core and heads[previous.word.id] == unit.word.id:
            detached = unit.core[0].tag.startswith(("J", "E", "VCP")) or unit.relation.partition("_")[0] == "X"
            if detached or _is_auxiliary(unit, previous, units.get(heads[unit.word.id])):
                heads[previous.word.id], previous.relation = heads[unit.word.id], unit.relation
                _absorb(previous, unit, units, heads, auxiliary=not detached)
                continue
        previous = unit if unit.core else None

    kept = [unit for unit in units.values() if unit.core]
    for unit in kept:
        if parent := units.get(heads[unit.word.id]):
            parent.children.append(unit)
    return kept


def _content(word: Word) -> list[Morpheme]:
    """A symbol counts as part of a noun (30%), but not after a particle or an ending (좋다^^)."""
    kept: list[Morpheme] = []
    for morpheme in word.morphemes if word.deprel != "punct" else ():
        decoration = morpheme.tag == "SW" and kept and kept[-1].tag[0] in "JE"
        if not (decoration or morpheme.tag.startswith(PUNCTUATION)):
            kept.append(morpheme)
    return kept


def _turn_rightwards(units: dict[int, Unit], heads: dict[int, int], relation: str, inner: str) -> None:
    """Make the last member the head of each group that `relation` hangs from its first."""
    for first in [place for place, unit in units.items() if unit.function == relation and heads[place] < place]:
        anchor = heads[first]
        if units[first].function != relation or not 0 < anchor < first:
            continue
        dependents = [place for place in units if heads[place] == anchor]
        *others, last = [place for place in dependents if place > anchor and units[place].function == relation]
        for place in dependents:
            if relation == "flat" or place > last:
                heads[place] = last
        heads[last], units[last].relation = heads[anchor], units[anchor].relation
        for place in (anchor, *others):
            heads[place], units[place].relation = last, inner


def _absorb(host: Unit, unit: Unit, units: dict[int, Unit], heads: dict[int, int], *, auxiliary: bool) -> None:
    """Fold a function word into its host, which takes over its dependents."""
    if unit.word.id > host.word.id:
        (host.auxiliaries if auxiliary or host.auxiliaries else host.core).extend(unit.morphemes)
    del units[unit.word.id]
    for place in units:
        if heads[place] == unit.word.id:
            heads[place] = host.word.id


def _is_auxiliary(unit: Unit, verb: Unit, parent: Unit | None) -> bool:
    """Whether `unit` only adds tense, aspect or mood to the word before it."""
    first, ending = unit.core[0], verb.ending
    if verb.stem is None:
        return False
    bound = first.tag == "NNB" or (first.form in MODAL_NOUNS and unit.is_copula)
    if unit.stem is not None and not bound:
        after_helper = ending.form in HELPERS.get(first.form, ()) and (ending.tag[0] == "E" or bool(verb.auxiliaries))
        return after_helper or (first.tag == "VX" and ending.tag in ("EC", "ETN"))
    if not bound or ending.tag not in ("ETM", "ETN") or is_quoted(verb):
        return False
    if unit.stem is not None:  # 것이다, 듯하다, 수있다. After 는, 것 is a real noun: 취미는 읽는 것이다.
        future = ending.form in ("을", "ㄹ")
        modal = future or (first.tag == "NNB" and (first.form, ending.form) != ("것", "는"))
        return not unit.is_copula or (first.form in MODAL_NOUNS and modal)
    helper = parent.core[0] if parent and parent.core and parent.word.id == unit.word.id + 1 else None
    return helper is not None and helper.tag[0] == "V" and first.form in HELPERS.get(helper.form, ())


def is_quoted(unit: Unit) -> bool:
    """Whether it ends reported speech or thought: 간다고, 간다는, "간다"라고."""
    endings = "".join(morpheme.form for morpheme in unit.morphemes[-2:] if morpheme.tag[0] == "E")
    return endings.endswith(QUOTING) or any(particle.tag == "JKQ" for particle in unit.particles)
