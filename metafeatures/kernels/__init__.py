"""Compiled kernels of the `core` set, one module per feature group."""
