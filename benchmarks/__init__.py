"""Runs rasterizer beside its peers: `python -m benchmarks --help`."""
