import numpy as np

from movie_retrieval.data.vocabulary import UNKNOWN
from movie_retrieval.evaluation.newcomers import evaluate_newcomers, hold_out_users, reveal
from tests.builders import dataset_of, planted


def test_ranking_beats_popularity_at_the_sizes_that_users_can_give():
    found = evaluate_newcomers(planted(other=3), seed=0)
    assert list(found) == [5]  # everyone has 15 ratings
    assert len(found[5]["ranking"]) == len(found[5]["popularity"]) == 40
    assert found[5]["ranking"].mean() > 3 * found[5]["popularity"].mean()


def test_nothing_is_learnt_from_the_held_out_users():
    # No two users share a film, so only a leak could find a target.
    rows = [(f"{user}", f"{user}-{film}", 5, 1) for user in range(10) for film in range(8)]
    found = evaluate_newcomers(dataset_of(rows), seed=0)
    assert found[5]["ranking"].tolist() == found[5]["popularity"].tolist() == [0, 0]


def test_users_are_held_out_whole():
    dataset = planted()
    train, users = hold_out_users(dataset, seed=0)
    assert np.flatnonzero(train.lengths == 0).tolist() == users.tolist()
    assert len(train.films) == (200 - 40) * 15


def test_a_newcomer_gives_some_ratings_and_the_other_liked_films_are_the_targets():
    dataset = planted()
    holdout = reveal(dataset, np.arange(10), 5, seed=0)
    assert (holdout.queries.users == UNKNOWN).all()
    for user in range(10):
        whole, one = dataset.events(np.array([user])), holdout[np.array([user])]
        given = set(one.queries.films)
        assert len(given) == 5
        assert given < set(whole.films)
        assert set(one.targets.films) == set(whole.films[whole.ratings >= 4]) - given
    assert (
        holdout.queries.films.tolist()
        != reveal(dataset, np.arange(10), 5, 1).queries.films.tolist()
    )


def test_too_few_users_give_nothing():
    assert evaluate_newcomers(planted(users=4), seed=0) == {}
