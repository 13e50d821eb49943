"""Running searches: their options, their callbacks and the executor."""
