"""The networks of every preset, and their file."""
