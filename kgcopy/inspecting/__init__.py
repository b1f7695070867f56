"""Showing how products are read."""
