"""Model folders and their manifests, and what every room that computes on them shares: tables, kernels, threads."""

from yeonri.model.folder import BUNDLED, CARD, GRAPH, HEADS, MANIFEST, NETWORK, Model, seal
from yeonri.model.manifest import FORMAT_VERSION, NORMALISER_VERSION, Decoding, Manifest, Output, Scheme

__all__ = [
    "BUNDLED",
    "CARD",
    "FORMAT_VERSION",
    "GRAPH",
    "HEADS",
    "MANIFEST",
    "NETWORK",
    "NORMALISER_VERSION",
    "Decoding",
    "Manifest",
    "Model",
    "Output",
    "Scheme",
    "seal",
]
