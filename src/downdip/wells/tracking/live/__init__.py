"""Track a well stand by stand."""
