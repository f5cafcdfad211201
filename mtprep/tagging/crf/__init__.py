"""The conditional random field: features, training and prediction."""
