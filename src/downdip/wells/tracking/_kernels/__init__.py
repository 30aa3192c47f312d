"""The tracker's inner loops. Each works on one row of values for all the paths of an island."""
