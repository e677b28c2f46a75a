import os

import pytest

from movie_retrieval.models.neural.quiet import quiet


def test_native_output_is_dropped_and_comes_back_even_after_an_error(capfd):
    def noisy():
        with quiet():
            os.write(2, b"first")
        os.write(2, b"second")
        raise KeyError

    with pytest.raises(KeyError), quiet():
        noisy()
    os.write(2, b"heard")
    assert capfd.readouterr().err == "heard"
