"""The encoder in NVIDIA Triton: its client, its messages, and the model repositories that it serves."""
