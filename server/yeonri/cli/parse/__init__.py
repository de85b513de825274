"""`yeonri parse`: its flags, its input and output files, resuming, and folders of shards."""

from yeonri.cli.parse.command import parse

__all__ = ["parse"]
