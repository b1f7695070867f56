"""Plain text: normalising, segmenting and markup."""
