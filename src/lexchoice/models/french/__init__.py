"""The French sense predictor and its training."""
