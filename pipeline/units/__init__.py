"""Cutting work into units, and computing them on an executor: threads here, or a Dask cluster from `flows`."""
