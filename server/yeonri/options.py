"""What a caller can ask of the parser, and the limits on one sentence."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypedDict, get_args

from yeonri.errors import InputError
from yeonri.layers import LAYERS

Decoder = Literal["dual", "graph", "transition", "dual-paper"]
Split = Literal["auto", "lines", "none"]
Spacing = Literal["repair", "keep"]
AnalyserName = Literal["kiwi", "fast"]
DECODERS: tuple[Decoder, ...] = get_args(Decoder)
SPLITS: tuple[Split, ...] = get_args(Split)
SPACINGS: tuple[Spacing, ...] = get_args(Spacing)
ANALYSERS: tuple[AnalyserName, ...] = get_args(AnalyserName)

MAX_WORDS = 512
MAX_CHARACTERS = 4096
BATCH_CHARACTERS = 24_000
"""The text in a batch of the library or the command line. More would cost memory and gain no speed."""


class Choice(NamedTuple):
    """An option of a call that is given by name. Commands, HTTP and the wire offer each of `CHOICES`."""

    name: str
    values: tuple[str, ...]
    """The first is the default. Without any, the model decides."""
    summary: str


CHOICES = (
    Choice("scheme", (), "How words are cut and trees are drawn: sejong or ud with the bundled model."),
    Choice("decoder", DECODERS, "Which parser chooses the tree."),
    Choice("split", SPLITS, "Find the sentences, take each line as one, or take the whole text as one."),
    Choice("spacing", SPACINGS, "Parse run-together words as the words they are, or keep them as typed."),
)


@dataclass(frozen=True, slots=True)
class Options:
    """How to parse. A layer that the model does not have is left empty."""

    scheme: str | None = None
    """None is the model's first scheme."""
    decoder: Decoder = "dual"
    split: Split = "auto"
    """Find the sentences (`auto`), take each non-blank line as one (`lines`), or the whole text (`none`)."""
    trees: bool = True
    entities: bool = True
    morphemes: bool = True
    spacing: Spacing = "repair"
    """Whether 가격이싸고 is two words (`repair`) or one (`keep`). The text itself never changes."""

    def __post_init__(self) -> None:
        for name, values, _ in CHOICES:
            if values:
                check_choice(name, getattr(self, name), values)

    @property
    def encoded(self) -> bool:
        """Whether any layer that is asked for needs the encoder."""
        return any(getattr(self, layer.name) for layer in LAYERS if layer.encoded)


class Overrides(TypedDict, total=False):
    """`Options` as keyword arguments."""

    scheme: str | None
    decoder: Decoder
    split: Split
    trees: bool
    entities: bool
    morphemes: bool
    spacing: Spacing


def check_choice(name: str, value: object, values: tuple[str, ...]) -> None:
    if value not in values:
        raise InputError(f"unknown {name} {str(value)[:40]!r}: choose from {', '.join(values)}")
