"""Word vectors, and the terms that a title's vector is made of."""
