"""A snapshot as DuckDB tables, for queries and for the analysts' file."""
