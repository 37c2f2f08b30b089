"""Games written as rules: one solver for every machine that deals five cards, and draws once.

    state -> what the player sees (the deal, rolls, offers) -> a hold -> for each final hand, a win and the next state

Reading, with neither NumPy nor Numba:
    rule, reading, modes, sentences   the rules as values, from a file, and in words
    variant, bundled                  a whole game, and the machines that have a name
    states, rolls                     its memory and its dice, as a player reads and types them

Solving, in the order in which to read it:
    hands, model       which deals and final hands the rules can tell apart
    situations         all that can happen between the deal and the hold
    endings, batches   all that can happen after it, and what each is worth
    shares, choices    the holds that can win; the best holds, which offers to take, and the Dream Card
    solver             the long run of a game with counters
    moments, details   the figures
    chain, advice      what risk reads, and what a player is told
    solution           all this behind the interface that every game has

Playing with real dice:
    player, playing    one deal's play, and the simulator and the trainer that drive it
"""
