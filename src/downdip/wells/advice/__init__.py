"""Look ahead of the bit, and advise on the next stand."""
