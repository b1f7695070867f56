"""A workspace on disk: stages, snapshots and the run log."""
