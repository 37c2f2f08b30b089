"""A run's HTML report, built from its Parquet alone. It opens from disk, with no server and no network."""
