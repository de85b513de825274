"""The torch networks. Only training and the CUDA encoder import this package."""
