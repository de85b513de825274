"""What the arc-standard network and its decoder agree on. It imports nothing, so either side can use it alone."""

SHIFT, SWAP, LEFT, RIGHT = range(4)
"""The kinds of move. The classifier's output for LEFT or RIGHT with relation r is that number plus 2r."""
WORD_SLOTS, LABEL_SLOTS = 18, 12
"""It sees s1, s2, s3, b1, b2 and b3; then for s1 and s2 their two leftmost and two rightmost children, the leftmost
child's leftmost child and the rightmost child's rightmost child. These last twelve bring their relations too."""
ACTION, LEGAL, MOVE_COLUMNS = range(WORD_SLOTS + LABEL_SLOTS, WORD_SLOTS + LABEL_SLOTS + 3)
"""A training row: the words and relations seen (-1 where missing), the right output, and the legal kinds as bits."""
GAIN = 2
"""Features are multiplied by this before they are rounded to int8, since the cube magnifies rounding errors."""
