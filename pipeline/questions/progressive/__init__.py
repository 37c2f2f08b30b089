"""Progressive meters: where one breaks even, and what it pays and costs over its life."""
