"""The kernels of the `paper` set: supervised bins and a pruned C4.5 tree."""
