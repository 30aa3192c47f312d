"""What each ``downdip seismic`` command does, from its arguments to its files."""
