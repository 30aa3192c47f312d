"""Plumbing shared by both halves: errors, atomic writes, executors."""
