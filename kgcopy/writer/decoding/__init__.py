"""Beam search, its constraints, and scoring given copy."""
