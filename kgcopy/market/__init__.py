"""The tag market: the tags as the operator has curated them, their shelves, and what changed."""
