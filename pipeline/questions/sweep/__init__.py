"""Many paytables of one game at once: grids of pays, and the meter that reaches a return."""
