"""Measurements of this package against its peers. Run as `python -m benchmarks.NAME`."""
