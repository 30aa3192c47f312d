"""What the geologist knows and the logs do not."""
