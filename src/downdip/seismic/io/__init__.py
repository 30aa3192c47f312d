"""Reading and writing maps, shots and acquisitions."""
