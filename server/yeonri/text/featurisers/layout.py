"""What the morpheme featurisers and their networks agree on. It imports nothing, so either side can use it alone."""

ROOT, UNKNOWN, FIRST_KNOWN = 0, 1, 2
"""How a lexicon's items are numbered."""
FOLLOWS_SPACE, STARTS_MORPHEME = 1, 2
MARKS = 4
