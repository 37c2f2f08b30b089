"""Ultimate X: each hand sets a multiplier for the next deal's hand on the same play."""
