"""The networks of the published systems."""
