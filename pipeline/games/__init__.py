"""Every way to play a paytable: one interface, and five solvers.

variant    what a game is before anything is solved, and the `Bet` that a user asks about
solution   what it can say once solved, and the `Cabinet` that the trainer plays it on
registry   the list of games, and `solve`, which gives a bet its solution
dealer     a game with random cards, for the simulator
odds, wins what a deal may pay, and what the player keeps of it, for risk

The solvers are in ordinary.py, rules/, pick_em/, split_card/, and ultimate_x/ with bonus_streak/. The last two are two
spaces of states behind one face, in `multiplied` and `multiplied_solution`. `memory` keeps the slow solutions.
"""
