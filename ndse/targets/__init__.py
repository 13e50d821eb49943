"""From what the user gave to a checked `Target` and `Shape`."""
