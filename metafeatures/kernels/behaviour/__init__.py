"""The kernels of the five landmarkers of the `behaviour` set."""
