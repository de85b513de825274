"""Phrases and predicates, read off a tree and its morphemes in the same way under either scheme."""
