"""From a ranking to a shelf that can be published."""
