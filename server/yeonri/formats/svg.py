"""Sentences as an SVG file. Results draw themselves in a notebook, so the drawing itself lies with them."""

from yeonri.document.drawing import render, render_many

__all__ = ["render", "render_many"]
