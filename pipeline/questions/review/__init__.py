"""The mistakes in a log of real hands, and what they cost."""
