"""Reading a product's record."""
