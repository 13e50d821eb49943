"""The dataset type, the protocols, the loop and the registry. Imports nothing else of ndse."""
