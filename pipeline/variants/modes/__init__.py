"""Games of modes: any feature that can be written as "this bet, these pays, and then that mode". It is all data."""
