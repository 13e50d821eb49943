"""`generate` and its result."""
