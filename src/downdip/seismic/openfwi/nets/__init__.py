"""The two networks: what they are shown, and their architectures."""
