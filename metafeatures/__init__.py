"""Meta-features of classification datasets: arrays in, a vector out."""
