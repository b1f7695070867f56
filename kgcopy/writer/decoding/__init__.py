"""Beam search, its constraints, and the attention behind what it wrote."""
