"""The formats of files, and what a file's name says about it."""

from pathlib import PurePath
from typing import NamedTuple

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
