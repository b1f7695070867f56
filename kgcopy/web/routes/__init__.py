"""The API, one module a topic. A route checks its fields, then calls `Workspace` in the lane for its work."""
