"""The 2-D acoustic wave solver and its adjoint."""
