"""Interpret a well stand by stand, look ahead of the bit, and follow a folder of deliveries."""
