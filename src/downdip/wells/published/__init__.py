"""The published geosteering systems: chains of corrections, fitted and stored as models."""
