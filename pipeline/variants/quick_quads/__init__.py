"""Quick Quads: three of a kind counts as four when the other two cards add up to its rank."""
