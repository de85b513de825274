"""Clients of the Yeonri gateway."""
