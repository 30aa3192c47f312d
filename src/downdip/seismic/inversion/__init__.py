"""From recordings to a map: the two stages, and the polish."""
