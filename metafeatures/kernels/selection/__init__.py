"""The landmarkers that an algorithm selector goes by."""
