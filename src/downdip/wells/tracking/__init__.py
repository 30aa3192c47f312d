"""Methods that follow TVT along the hole."""
