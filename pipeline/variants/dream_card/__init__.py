"""Dream Card: some deals are four random cards, and the fifth that suits them best."""
