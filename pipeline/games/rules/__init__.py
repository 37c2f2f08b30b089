"""Games written as rules: one model for every machine that deals five cards, and draws once.

    state -> what the player sees (the deal, rolls, offers) -> a hold -> for each final hand, a win and the next state

Reading, with neither NumPy nor Numba:
    rule, reading, modes, bundled, variant   the rules as values, their files, and the machines that have a name

Solving, in the order in which to read it:
    hands, model   which deals and final hands the rules can tell apart
    situations     all that can happen between the deal and the hold
    endings        all that can happen after it
    choices        the best holds, which offers to take, and with `dreams` the Dream Card
    states, solver the long run of a game with counters
    moments, details, chain   the figures, and what risk reads
    advice, listing   the holds of one deal, and of all

Playing with real dice:
    program, book, player, playing   the rules and the strategy as arrays, the kernels, the simulator and the trainer
"""
