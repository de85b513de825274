"""From raw text to the arrays that a network reads."""
