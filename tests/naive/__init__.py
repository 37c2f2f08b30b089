"""Slow, plain versions of the mathematics. Nothing here imports the package under test."""
