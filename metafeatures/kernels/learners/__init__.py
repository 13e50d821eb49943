"""Small, fast versions of the usual learners, for landmarkers and for fitting models."""
