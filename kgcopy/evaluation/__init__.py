"""Measuring a writer: its copy against the experts', and how well it obeys its controls."""
