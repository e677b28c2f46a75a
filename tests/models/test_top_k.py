import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from movie_retrieval.models.top_k import top_k


@given(st.integers(1, 4), st.integers(1, 700), st.integers(1, 30), st.sampled_from([2, 50, 10**6]))
def test_top_k_is_the_head_of_a_stable_sort(height, width, k, distinct):
    rng = np.random.default_rng(width)
    scores = rng.integers(distinct, size=(height, width)).astype(np.float32)
    scores[rng.random(scores.shape) < rng.random((height, 1)) * 1.2] = -np.inf
    lists = top_k(scores.copy(), k)
    for row, films, values in zip(scores, *lists, strict=True):
        best = sorted(range(width), key=lambda film: -row[film])[:k]
        assert films.tolist() == [film if row[film] > -np.inf else -1 for film in best]
        assert values.tolist() == row[best].tolist()
