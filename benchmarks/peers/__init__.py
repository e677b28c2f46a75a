"""Code that runs in a peer's venv. It imports the peer and NumPy, never `movie_retrieval`."""
