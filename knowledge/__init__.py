"""What words mean: normalising, segmenting, word vectors, entities and the linker."""
