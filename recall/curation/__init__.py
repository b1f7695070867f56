"""The operator's decisions, and the shelves that they shape."""
