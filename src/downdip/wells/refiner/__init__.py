"""The network that refines the trackers in the default method."""
