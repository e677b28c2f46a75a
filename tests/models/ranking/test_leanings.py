import numpy as np
import pytest

from movie_retrieval.models.ranking.leanings import Leanings

# Films 0 to 5 are of a rare genre, and 6 to 11 of a common one.
LEANINGS = Leanings(np.eye(2, dtype=np.float32).repeat(6, axis=0), np.array([0.05, 0.5]))
RARE = list(range(6))


def marked(rule, ratings):
    films = rule(np.array([*ratings]), np.array([*ratings.values()], np.float32))
    return None if films is None else np.flatnonzero(films).tolist()


@pytest.mark.parametrize(
    ("stars", "expected"),
    [
        ([1, 1], None),
        ([1, 1, 0.5], RARE),
        ([1, 1, 1, 1, 5], None),
        ([1, 1, 1, 1, 1, 5], RARE),
        ([2] * 5, None),
        ([2] * 6, RARE),
    ],
)
def test_a_genre_is_shunned_after_three_pans_more_than_cancel_out(stars, expected):
    assert marked(LEANINGS.shunned, dict(enumerate(stars)) | {6: 5}) == expected


@pytest.mark.parametrize(
    ("ratings", "expected"),
    [
        ({0: 5, 1: 5, 2: 3}, None),
        ({0: 5, 1: 5, 2: 4, 6: 2, 7: 3}, RARE),
        ({0: 5, 1: 5, 2: 5, 6: 5, 7: 5}, None),
        ({6: 5, 7: 5, 8: 5, 9: 5}, None),
    ],
)
def test_a_rare_genre_is_favoured_when_it_holds_nearly_every_like(ratings, expected):
    assert marked(LEANINGS.favoured, ratings) == expected
