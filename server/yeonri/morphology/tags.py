"""The Sejong part-of-speech tags, and which of them each of Kiwi's tags is."""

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
