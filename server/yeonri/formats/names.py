"""The formats of files, and what a file's name and first bytes say about it."""

import re
from pathlib import PurePath
from typing import NamedTuple

from yeonri.errors import InputError
from yeonri.formats.tables import TABLE_FORMATS

PACKED = ("xlsx", "parquet")
"""These compress themselves."""
INPUT_FORMATS = ("text", "jsonl", "json", "conllu", *TABLE_FORMATS)
OUTPUT_FORMATS = ("tree", "conllu", "jsonl", "svg", *TABLE_FORMATS)
COMPRESSIONS = ("gz", "zst", "bz2", "xz")

_ALIASES = {"txt": "text", "ndjson": "jsonl", "tab": "tsv", "pq": "parquet", "xlsm": "xlsx"}
_OTHER_FORMATS = {
    "svg",
    *("xls", "xlsb", "ods", "cell", "numbers", "arrow", "feather", "orc", "avro", "db", "sqlite"),
    *("zip", "tar", "tgz", "7z", "rar", "lz4"),
    *("pdf", "doc", "docx", "odt", "rtf", "hwp", "hwpx", "pptx", "epub", "html", "htm", "xml"),
    *("png", "jpg", "jpeg"),
}
"""Not read. Taking one of these for prose, or drawing trees into it, would be a mistake."""

_TEXT_START = rb"(\xef\xbb\xbf)?\s*"
_SIGNS = {
    "jsonl": ("JSON Lines", _TEXT_START + rb'\{\s*"[^"\n]*"\s*:'),
    "json": ("a JSON array", _TEXT_START + rb'\[\s*\{\s*"'),
    "conllu": ("CoNLL-U", _TEXT_START + rb"(#.*\n)*1(-\d+)?(\t[^\t\n]+){9}\r?\n"),
    "parquet": ("Parquet", rb"PAR1\x15"),
    "xlsx": ("an Excel workbook, or another zip archive", rb"PK\x03\x04"),
}
"""How files begin that would otherwise be taken for prose, or for text in a wrong encoding."""
_compressed = re.compile(rb"\x1f\x8b|\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ")


class Kind(NamedTuple):
    format: str | None
    """None if the name does not say."""
    compression: str | None = None

    @property
    def suffix(self) -> str:
        return "".join(
            f".{part}" for part in ("txt" if self.format == "tree" else self.format, self.compression) if part
        )


def split_name(name: str) -> tuple[str, Kind]:
    """A name less the suffixes that tell its kind, and that kind: a.1.jsonl.gz is `a.1`, `jsonl` and `gz`."""
    compression = None
    if (suffix := PurePath(name).suffix)[1:].lower() in COMPRESSIONS:
        name, compression = name.removesuffix(suffix), suffix[1:].lower()
    suffix = PurePath(name).suffix
    found = _ALIASES.get(suffix[1:].lower(), suffix[1:].lower())
    if found in INPUT_FORMATS or found in _OTHER_FORMATS:
        return name.removesuffix(suffix), Kind(found, compression)
    return name, Kind(None, compression)


def kind_of(name: str) -> Kind:
    return split_name(name)[1]


def check_start(data: bytes, taken_for: str | None) -> None:
    """Refuse a file that begins like one of another format."""
    if _compressed.match(data):
        raise InputError("this looks like compressed data: unpack it, or end its name with .gz, .zst, .bz2 or .xz")
    for name, (title, sign) in _SIGNS.items():
        if name != taken_for and (name, taken_for) != ("jsonl", "json") and re.match(sign, data):
            raise InputError(
                f"this looks like {title}: add --input-format {name}, or --input-format {taken_for} if it is not"
            )
