"""What every feature runs on: the open snapshot, options, workers, shards and the run log."""
