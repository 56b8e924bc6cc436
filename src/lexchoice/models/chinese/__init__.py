"""The Chinese classifier predictor, the error detector and their training."""
