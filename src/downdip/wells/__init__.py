"""Geosteering: where a horizontal well sits in the rock column."""
