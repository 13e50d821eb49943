"""Instance Optimization: `distill` and its scikit-learn estimator."""
