"""Every way to play a paytable: the ordinary game, and one folder for each feature.

variant   what a variant must provide before anything is solved, and the `Bet` that a user asks about
solution  what it provides once solved
registry  the list of variants, and `solve`, which gives a bet its solution

Nothing outside a variant's folder asks which game it is. docs/architecture.md says how to add one.
"""
