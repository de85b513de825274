"""Sentences and words: the rules, and what they ask the reader."""
