"""Split Card Poker, solved for what the player can see. docs/split-card.md has the rules and the method.

A *case* is one choice of the split card and its second face. The player sees a deal, and the cases that
could have led to it are equally likely, so a hold is valued by adding up its draws over all of them.
"""
