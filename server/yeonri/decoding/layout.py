"""What the network and the decoders agree on. It imports nothing, so that either side can use it alone."""

FEATURE_SCALE = 16
"""Encoders return features and entity scores as int8, in steps of 1 / FEATURE_SCALE."""

SHIFT, LEFT, RIGHT, SWAP = range(4)
ACTIONS = 4
SLOTS = 7
"""The words that the transition parser sees: s0, s1, s2, b0, the last left and right children of s0, and the last
left child of b0. The root stands in for a missing one."""
S0, S1, S2, B0, S0_LEFT, S0_RIGHT, B0_LEFT, AHEAD, BEHIND = range(SLOTS + 2)
"""The columns of a view: those words, and the two distances below."""
NEAREST, FARTHEST = -4, 18
DISTANCES = FARTHEST - NEAREST + 2
"""It also sees how far s0 is from b0, and s1 from s0, clipped. Index 0 means that one of the two is missing."""
VIEW = SLOTS + 2
