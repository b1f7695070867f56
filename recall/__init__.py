"""Product vectors, the index, ranking, shelves and curation."""
