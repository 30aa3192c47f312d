"""Training the two stages."""
