"""Tables in and out: users' files, the schema, snapshots and exports."""
