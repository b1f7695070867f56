"""Building and opening the index of a catalog."""
