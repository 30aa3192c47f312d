"""What interpreted wells nearby say about another well."""
