"""A schema with a fitted learner: predictions, reasons and the model file."""
