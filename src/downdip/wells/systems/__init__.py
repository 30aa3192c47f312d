"""Fitted chains of corrections: how they are stored, fitted and run."""
