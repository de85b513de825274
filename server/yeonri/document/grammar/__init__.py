"""Noun phrases and predicates, read from a sentence's tree and morphemes."""
