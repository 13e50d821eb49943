"""Kernels of the `complexity` set."""
