"""Speeds as ratios from one run. `python -m benchmarks` runs them all; `python -m benchmarks.fit` runs one."""
