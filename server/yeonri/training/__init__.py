"""Corpora, recipes, the training loop and export."""
