"""Methods: what a genome is, and how it varies."""
