"""Choosing a product's best facts, and saying what each means for the shopper. It needs no build and no torch."""
