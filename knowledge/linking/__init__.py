"""Linking the words of a title to entities."""
