"""Build, honestly evaluate and serve a movie recommender."""
