"""The parts of the `pymfe` set that NumPy cannot do quickly."""
