"""One folder for each thing that a user can ask, with its mathematics, its result and that result's layout."""
