"""Speed targets, measured. Run `python -m benchmarks --help`; docs/performance.md has the figures."""
