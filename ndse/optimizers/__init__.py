"""Optimizers: which genomes are tried next."""
