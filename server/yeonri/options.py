"""What a caller can ask of the parser, and the limits on one sentence."""

from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from yeonri.errors import InputError

Decoder = Literal["dual", "graph", "transition", "dual-paper"]
Split = Literal["auto", "lines", "none"]
DECODERS: tuple[Decoder, ...] = get_args(Decoder)
SPLITS: tuple[Split, ...] = get_args(Split)

MAX_WORDS = 512
MAX_CHARACTERS = 4096
BATCH_CHARACTERS = 24_000
"""The text in a batch of the library or the command line. More would cost memory and gain no speed."""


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

    def __post_init__(self) -> None:
        if self.decoder not in DECODERS:
            raise InputError(f"unknown decoder {self.decoder!r}: choose from {', '.join(DECODERS)}")
        if self.split not in SPLITS:
            raise InputError(f"unknown split {self.split!r}: choose from {', '.join(SPLITS)}")


class Overrides(TypedDict, total=False):
    """`Options` as keyword arguments."""

    scheme: str | None
    decoder: Decoder
    split: Split
    trees: bool
    entities: bool
    morphemes: bool
