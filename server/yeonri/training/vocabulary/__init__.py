"""Learning the subwords, syllables and morphemes that a model knows."""
