"""`study`: how classifiers do on a suite, and whether its datasets help to predict that on real ones."""
