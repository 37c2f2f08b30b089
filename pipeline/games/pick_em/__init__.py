"""Pick'em: two cards, and a choice between two piles of three whose top cards show."""
