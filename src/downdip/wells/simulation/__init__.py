"""Simulated fields with exact truth."""
