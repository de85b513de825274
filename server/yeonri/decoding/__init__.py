"""Decoders: arrays in, arrays out, compiled with Numba."""
