"""The particle and beam trackers that the published systems start from."""
