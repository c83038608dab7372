"""Learning from labels: fitting the default gate, and data for training a model."""
