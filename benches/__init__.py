"""Benchmarks. Run each from the repository's root, as in `python3 -m benches.hook`."""
