"""A folder of rig deliveries, gathered into one well, and that well's history."""
