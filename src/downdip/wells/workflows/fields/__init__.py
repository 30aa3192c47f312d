"""What the commands that work on a folder of wells share."""
