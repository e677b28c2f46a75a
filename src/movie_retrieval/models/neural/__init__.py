"""What the neural models share. Only `cluster` and `quiet` import without TensorFlow."""
