"""The ordinary game: five cards, one draw, and a paytable."""
