"""What can be learnt from features and scores. Arrays in, arrays out."""
