"""A well, an estimate of where it is, and the geometry that every layer shares."""
