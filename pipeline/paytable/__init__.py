"""Hand names, the patterns that they mean, and the Paytable value."""
