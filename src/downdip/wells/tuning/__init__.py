"""Fit the tracker's settings to interpreted wells."""
