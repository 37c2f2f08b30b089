"""Bonus Streak: a good hand earns its play a queue of multipliers, one for each of the next few deals."""
