"""Playing with real random cards: the simulator, and the trainer's machine and screen."""
