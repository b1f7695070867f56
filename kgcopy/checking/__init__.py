"""Checking anyone's copy against its record, with no build."""
