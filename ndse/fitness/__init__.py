"""Fitness plugins: what makes a dataset good."""
