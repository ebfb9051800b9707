"""Measurements of accuracy and speed. Run a module with `python -m benchmarks.NAME`."""
