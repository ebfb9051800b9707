"""Speed and memory, against other libraries and at scale. Run `python -m benchmarks.speed`."""
