"""Runs on disk or in S3: their tables, how they are published, and how they are read."""
