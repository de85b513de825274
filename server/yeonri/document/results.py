"""The results that users hold. Offsets are code points in the input exactly as given. Standard library only."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, make_dataclass
from itertools import groupby, repeat
from typing import Any, Literal, NamedTuple, TypeVar

from yeonri.columns import Columns, Span
from yeonri.errors import InputError

T = TypeVar("T")
Mood = Literal[
    "statement",
    "question",
    "command",
    "proposal",
    "wish",
    "intention",
    "condition",
    "obligation",
    "prohibition",
    "possibility",
    "conjecture",
    "report",
    "unspecified",
]


class Morpheme(NamedTuple):
    form: str
    tag: str
    start: int
    end: int


class Entity(NamedTuple):
    text: str
    start: int
    end: int
    label: str


class Word(NamedTuple):
    id: int
    """The word's place in its sentence, counted from 1."""
    form: str
    start: int
    end: int
    head: int | None
    """The `id` of its head, 0 for the root, or None without trees."""
    deprel: str | None
    upos: str | None
    confidence: float | None
    """The graph parser's probability of this head."""
    agreed: bool | None
    """Whether the two parsers chose the same head before they were reconciled."""
    morphemes: tuple[Morpheme, ...]


@dataclass(frozen=True, slots=True)
class Phrase:
    """A stretch of a sentence. It prints as its text."""

    text: str
    start: int
    end: int
    head: Word = field(repr=False)
    words: tuple[Word, ...] = field(repr=False)
    particle: str = ""
    """The particles that were left off the end, such as 에서는."""
    conjuncts: tuple["Phrase", ...] = field(default=(), repr=False)
    """The members of a coordination (철수와 영희), or nothing."""

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """The phrase as it is in JSON, where `head` is a word's `id`."""
        return {
            "text": self.text,
            "start": self.start,
            "end": self.end,
            "head": self.head.id,
            "particle": self.particle,
            "conjuncts": [conjunct.to_dict() for conjunct in self.conjuncts],
        }


@dataclass(frozen=True, slots=True)
class Predicate:
    """A verb, adjective or copula with what belongs to it."""

    lemma: str
    """The dictionary form, such as 먹다."""
    text: str
    """As written, with its auxiliaries: 먹고 있었다."""
    word: Word = field(repr=False)
    subject: Phrase | None
    object: Phrase | None
    complement: Phrase | None
    """What the subject is, is not or becomes (이다, 아니다, 되다), or a quoted clause."""
    topic: Phrase | None
    """An outer topic that is neither subject nor object: 코끼리 in 코끼리는 코가 길다."""
    adverbials: tuple[Phrase, ...]
    modifies: Phrase | None
    """The noun that a relative clause describes."""
    negated: bool
    mood: Mood = "unspecified"
    asserted: bool = False
    """Whether the text presents it as so, negated or not: true of 안 왔다, but not of 오면 or 올까."""

    def to_dict(self) -> dict[str, Any]:
        """The predicate as it is in JSON, where `word` is a word's `id`."""
        return {
            "lemma": self.lemma,
            "text": self.text,
            "word": self.word.id,
            "subject": self.subject and self.subject.to_dict(),
            "object": self.object and self.object.to_dict(),
            "complement": self.complement and self.complement.to_dict(),
            "topic": self.topic and self.topic.to_dict(),
            "adverbials": [adverbial.to_dict() for adverbial in self.adverbials],
            "modifies": self.modifies and self.modifies.to_dict(),
            "negated": self.negated,
            "mood": self.mood,
            "asserted": self.asserted,
        }


def _restore(predicate: Predicate, state: list[Any]) -> None:
    """A pickle of release 0.1.0 lists the fields only up to `negated`, so the others get their defaults."""
    Predicate.__init__(predicate, *state)


Predicate.__setstate__ = _restore  # type: ignore[attr-defined]  # before Python 3.11.4, `dataclass` would replace it


def _maker(frozen: type[T]) -> Callable[..., T]:
    """A constructor that takes a third of the time: it fills a twin that is not frozen, and then changes its class."""

    def freeze(twin: Any) -> None:
        twin.__class__ = frozen

    names = [each.name for each in fields(frozen)]  # type: ignore[arg-type]
    return make_dataclass(frozen.__name__, names, namespace={"__post_init__": freeze}, slots=True)


make_phrase, make_predicate = _maker(Phrase), _maker(Predicate)


def _moved(offsets: Sequence[int], shift: int) -> Sequence[int]:
    return [shift + offset for offset in offsets] if shift else offsets


def _runs(items: tuple[T, ...], counts: Iterable[int]) -> list[tuple[T, ...]]:
    runs, stop = [], 0
    for count in counts:
        runs.append(items[stop : (stop := stop + count)])
    return runs


class Sentence:
    """One parsed sentence. Its words and entities are built when first read."""

    __slots__ = ("_columns", "_row", "_words", "start", "text")

    def __init__(self, text: str, start: int, columns: Columns, row: int) -> None:
        self.text = text
        self.start = start
        self._columns = columns
        self._row = row
        self._words: tuple[Word, ...] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def scheme(self) -> str:
        return self._columns.scheme

    @property
    def error(self) -> str | None:
        """Why the sentence was refused, in which case it has no words."""
        return self._columns.errors.get(self._row)

    @property
    def rounds(self) -> int:
        """Rounds of dual decomposition; 0 under the other decoders."""
        return self._columns.rounds[self._row] if self._columns.rounds else 0

    @property
    def converged(self) -> bool:
        """Whether the two parsers ended on the same tree."""
        return bool(self._columns.converged and self._columns.converged[self._row])

    @property
    def words(self) -> tuple[Word, ...]:
        if self._words is None:
            self._words = self._build_words()
        return self._words

    @property
    def entities(self) -> tuple[Entity, ...]:
        columns, shift = self._columns, self.start
        _, part, _ = columns.extent(self._row, self._row + 1)
        spans = zip(columns.entity_starts[part], columns.entity_ends[part], columns.entity_labels[part], strict=True)
        return tuple(Entity(self.text[a:b], shift + a, shift + b, columns.entity_names[label]) for a, b, label in spans)

    def _build_words(self) -> tuple[Word, ...]:
        """`tuple.__new__` is a named tuple's `_make` without a Python call for each."""
        columns, shift, text = self._columns, self.start, self.text
        part, _, inner = columns.extent(self._row, self._row + 1)
        starts, ends, absent = columns.word_starts[part], columns.word_ends[part], repeat(None)
        forms = [text[start:end] for start, end in zip(starts, ends, strict=False)]
        grouped: Iterable[tuple[Morpheme, ...]] = repeat(())
        if counts := columns.morpheme_counts[part]:
            places = _moved(columns.morpheme_starts[inner], shift), _moved(columns.morpheme_ends[inner], shift)
            pieces = zip(columns.morpheme_forms[inner], columns.morpheme_tags[inner], *places, strict=False)
            grouped = _runs(tuple(map(tuple.__new__, repeat(Morpheme), pieces)), counts)
        relations, tags = columns.relations[part], columns.upos[part]
        values = zip(
            range(1, len(starts) + 1),
            forms,
            _moved(starts, shift),
            _moved(ends, shift),
            columns.heads[part] or absent,
            map(columns.relation_names.__getitem__, relations) if relations else absent,
            map(columns.upos_names.__getitem__, tags) if tags else absent,
            columns.confidences[part] or absent,
            columns.agreed[part] or absent,
            grouped,
            strict=False,
        )
        return tuple(map(tuple.__new__, repeat(Word), values))

    @property
    def root(self) -> Word | None:
        """The word that has no head, or None if the sentence was refused."""
        return next((word for word in self._tree() if word.head == 0), None)

    def head(self, word: Word) -> Word | None:
        """The word on which this one depends, or None for the root."""
        words = self._tree(word)
        return words[word.head - 1] if word.head else None

    def children(self, word: Word) -> tuple[Word, ...]:
        """The words that depend on this one, in order."""
        return tuple(child for child in self._tree(word) if child.head == word.id)

    def subtree(self, word: Word) -> Phrase:
        """The word and all that hangs from it. Where an arc crosses into it, its text skips the outsiders."""
        children: dict[int | None, list[Word]] = {}
        for child in self._tree(word):
            children.setdefault(child.head, []).append(child)
        words = [word]
        for member in words:
            words += children.get(member.id, ())
        words.sort()
        runs = [[member for _, member in run] for _, run in groupby(enumerate(words), lambda at: at[1].id - at[0])]
        text = " ".join(self.text[run[0].start - self.start : run[-1].end - self.start] for run in runs)
        return Phrase(text, words[0].start, words[-1].end, word, tuple(words))

    @property
    def noun_phrases(self) -> tuple[Phrase, ...]:
        """Nouns with their modifiers, without particles or relative clauses. No two overlap."""
        from yeonri.document.grammar.phrases import noun_phrases

        return noun_phrases(self._analysed())

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        """Each verb, adjective and copula with its subject, object and adverbials, in order."""
        from yeonri.document.grammar.predicates import predicates

        return predicates(self._analysed())

    def to_dict(self) -> dict[str, Any]:
        """The sentence as it is in JSON."""
        from yeonri.document.records import record

        return record(self)

    def _tree(self, member: Word | None = None) -> tuple[Word, ...]:
        words = self.words
        if words and words[0].head is None:
            raise InputError("this sentence has no tree: parse with trees=True, and a model that has trees")
        if member is not None and not (isinstance(member, Word) and words[member.id - 1 : member.id] == (member,)):
            raise InputError("expected one of this sentence's own words")
        return words

    def _tags(self) -> list[tuple[str, ...]]:
        """The tags of each word's morphemes."""
        part, _, inner = self._columns.extent(self._row, self._row + 1)
        return _runs(tuple(self._columns.morpheme_tags[inner]), self._columns.morpheme_counts[part])

    def _analysed(self) -> "Sentence":
        if self._tree() and not self._columns.morpheme_counts:
            raise InputError("noun phrases and predicates need morphemes: parse with morphemes=True")
        return self

    def __getitem__(self, index: int) -> Word:
        return self.words[index]

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return self._columns.word_counts[self._row]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash((self.text, self.start))

    def _content(self) -> tuple[object, ...]:
        return self.text, self.start, self.scheme, self.error, self.words, self.entities

    def __reduce__(self) -> tuple[Any, ...]:
        return Sentence, (self.text, self.start, self._columns.cut(self._row, self._row + 1), 0)

    def __repr__(self) -> str:
        return f"Sentence({self.text!r}, start={self.start})"

    def _repr_html_(self) -> str:
        return Document(self.text, (self,))._repr_html_()

    def _repr_svg_(self) -> str:
        from yeonri.document import drawing

        return drawing.render(self)


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]

    @property
    def entities(self) -> tuple[Entity, ...]:
        return tuple(entity for sentence in self.sentences for entity in sentence.entities)

    @property
    def noun_phrases(self) -> tuple[Phrase, ...]:
        return tuple(phrase for sentence in self.sentences for phrase in sentence.noun_phrases)

    @property
    def predicates(self) -> tuple[Predicate, ...]:
        return tuple(predicate for sentence in self.sentences for predicate in sentence.predicates)

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "sentences": [sentence.to_dict() for sentence in self.sentences]}

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, index: int) -> Sentence:
        return self.sentences[index]

    def _repr_html_(self) -> str:
        from yeonri.document import drawing

        return drawing.notebook_html(self.sentences)

    def _repr_svg_(self) -> str:
        """For viewers that strip drawings from HTML, such as GitHub's."""
        from yeonri.document import drawing

        return "".join(drawing.render_many(self.sentences[: drawing.NOTEBOOK_SENTENCES]))


def sentences_of(spans: Sequence[Span], columns: Columns) -> list[Sentence]:
    """Pair each span with its row of results."""
    return [Sentence(span.text, span.start, columns, row) for row, span in enumerate(spans)]


def handed_over(results: list[T]) -> Iterator[T]:
    """Empties the list as it goes. A batch's words, kept until its end, would busy the garbage collector."""
    results.reverse()
    while results:
        yield results.pop()
