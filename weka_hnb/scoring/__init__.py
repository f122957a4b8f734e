"""A trained model as plain data: its terms, the shapes over them, and the model file."""
