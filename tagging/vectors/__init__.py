"""Tuning word vectors, and giving each tag its own."""
