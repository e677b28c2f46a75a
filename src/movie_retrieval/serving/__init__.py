"""Answering requests from a bundle. Nothing here imports TensorFlow."""
