"""Pictures of maps and shot gathers."""
