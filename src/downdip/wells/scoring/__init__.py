"""How far estimates are from the truth, and whether one method beats another."""
