"""What the mathematics runs on: arrays, compiled kernels, the disk cache and files."""
