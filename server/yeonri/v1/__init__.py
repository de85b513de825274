"""The wire contract, generated from protos/ by protos/generate.py."""
