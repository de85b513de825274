"""The reader: a small network over characters that gives morphemes, and finds missing spaces."""

from yeonri.morphology.reader.analyser import ReaderAnalyser

__all__ = ["ReaderAnalyser"]
