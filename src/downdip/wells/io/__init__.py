"""Readers and writers. Units, datums and signs are settled here."""
