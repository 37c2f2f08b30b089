"""Risk, computed and not simulated. Amounts are bets: the stake on one line. docs/risk.md has the method."""
