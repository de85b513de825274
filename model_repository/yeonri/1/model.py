"""Triton's entry point. The yeonri package must be installed where Triton's Python backend finds it."""

from yeonri.encoders.triton_backend import TritonPythonModel

__all__ = ["TritonPythonModel"]
