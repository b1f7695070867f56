"""A workspace in SQL, with the tables that features add to the warehouse's own."""
