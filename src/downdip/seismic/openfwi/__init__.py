"""OpenFWI's survey: its data sets, the networks that invert it, and their training."""
