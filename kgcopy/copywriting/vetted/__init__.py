"""Vetted decoding: beam search held to clauses that are known to be sound for the product at hand."""
