"""The features, a module for each group. Each declares its `FeatureSpec`s beside the code that measures them."""
