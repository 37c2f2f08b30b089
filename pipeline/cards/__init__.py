"""Cards, decks, and the classes of deals under suit symmetry."""
