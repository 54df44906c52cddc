"""Speed, memory and honesty measurements. Run them with `python -m benchmarks`."""
