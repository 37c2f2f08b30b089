"""California High/Low Split. docs/high-low.md has the rules, the opponent model and its error."""
