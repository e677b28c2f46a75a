import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds ml-100k/ and other data that may not be redistributed."""
    folder = os.environ.get("MOVIE_RETRIEVAL_DATA")
    if not folder:
        pytest.skip("set MOVIE_RETRIEVAL_DATA to a folder of MovieLens data")
    return Path(folder)
