"""Endless streams of datasets from a prior that can be fitted and aimed."""
