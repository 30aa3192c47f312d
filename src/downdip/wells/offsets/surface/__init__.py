"""What is known of the beds' shape before the GR is read."""
