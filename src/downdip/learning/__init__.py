"""Training, and the folders that hold what was learned."""
