"""Strategy charts: a short ranked list of kinds of hold. docs/charts.md has the notation and the method."""
