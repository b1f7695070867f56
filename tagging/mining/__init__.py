"""Finding tags: new words, candidate phrases, synonyms and themes."""
