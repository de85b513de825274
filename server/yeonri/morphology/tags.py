"""The Sejong part-of-speech tags, and which of them each of Kiwi's tags is."""

import re
import unicodedata

_GROUPS = (
    "NNG NNP NNB NP NR",
    "VV VA VX VCP VCN",
    "MM MAG MAJ IC",
    "JKS JKC JKG JKO JKB JKV JKQ JX JC",
    "EP EF EC ETN ETM",
    "XPN XSN XSV XSA XR",
    "SF SP SS SE SO SW SL SH SN NA",
)
TAGS = tuple(tag for group in _GROUPS for tag in group.split())
"""In the order by which `Morphemes` numbers them."""
TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
SEJONG_TAGS = frozenset(TAGS)

SEJONG_TAG_OF = {
    **{tag: tag for tag in SEJONG_TAGS - {"NA"}},
    # Kiwi marks whether a stem conjugates regularly.
    **{f"{tag}-{kind}": tag for tag in ("VV", "VA", "VX", "XSV", "XSA") for kind in "RI"},
    **{f"USER{number}": "NNP" for number in range(5)},
    "XSM": "XSA",
    "SSO": "SS",
    "SSC": "SS",
    "SB": "SW",
    "UN": "NA",
    "W_URL": "SL",
    "W_EMAIL": "SL",
    "W_HASHTAG": "SW",
    "W_MENTION": "SL",
    "W_SERIAL": "SN",
    "W_EMOJI": "SW",
    "Z_CODA": "SW",
}
HANGUL = re.compile("[가-힣]")
_SYMBOL_TAGS = {".": "SF", "?": "SF", "!": "SF", "…": "SE", "~": "SO", "-": "SO", '"': "SS", "'": "SS"}
_SYMBOL_TAGS |= dict.fromkeys(",·:;/", "SP")


def tag_by_script(form: str) -> str:
    """The tag of text that no analyser has read: SN for 12, SL for abc."""
    first = form[0]
    if HANGUL.search(form):
        return "NA"
    if first.isdigit():
        return "SN"
    if first.isalpha():
        return "SH" if "\u3400" <= first <= "\u9fff" else "SL"
    if form.startswith(".."):
        return "SE"
    return "SS" if unicodedata.category(first) in ("Ps", "Pe", "Pi", "Pf") else _SYMBOL_TAGS.get(first, "SW")
