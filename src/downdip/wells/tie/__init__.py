"""The tie-in: find TVT at the start of the lateral, from the curve section."""
