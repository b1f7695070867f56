"""Reading a tag and ranking products for it."""
