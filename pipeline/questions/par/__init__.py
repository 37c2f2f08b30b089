"""The PAR sheet (probability and accounting report) that a designer hands to a test lab or a casino."""
