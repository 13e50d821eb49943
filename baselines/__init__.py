"""The published baselines, Vect and GMM, as plugins that use only the public names of ndse."""
