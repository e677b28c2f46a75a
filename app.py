"""`python app.py` is `movie-retrieval demo`, with the same options."""

import sys

from movie_retrieval.cli import main

if __name__ == "__main__":
    main(["demo", *sys.argv[1:]])
