"""Many paytables of one game at once: a grid of pays and settings, and the figures of each point.

spec      reads the file, with `ranges` for the values of each number
grid      the points, and the solver that takes any game's one at a time
descend   an ordinary game's points all together: it halves a box, with `narrow` for each half and `tile` for the last
"""
