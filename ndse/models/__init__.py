"""One family of samplable models of a table, for twins, vector targets and streams."""
