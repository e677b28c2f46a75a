import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from movie_retrieval.data import sample
from movie_retrieval.data.load import load_dataset
from movie_retrieval.data.sample import generate, write_dataset
from movie_retrieval.errors import InputError
from tests.builders import catalogue_of


@pytest.fixture(scope="module")
def dataset():
    return generate()


@given(st.integers(1, 12), st.integers(1, 12), st.floats(0, 1), st.integers(0, 9))
def test_any_shape_has_the_size_asked_for_and_no_repeat(users, films, fullness, seed):
    ratings = users + int(fullness * users * (films - 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample, "_BLOCK", 20)
        made = generate(users, films, ratings, seed)
    assert (len(made), len(made.catalogue)) == (users, films)
    assert len(set(zip(made.owners, made.films, strict=True))) == len(made.films) == ratings
    assert made.lengths.all()
    assert np.all((np.diff(made.times) >= 0) | (np.diff(made.owners) > 0))


def test_an_impossible_shape_is_refused():
    with pytest.raises(InputError, match="2 users cannot give 7 ratings to 3 films"):
        generate(2, 3, 7)


def test_the_seed_decides(dataset):
    assert np.array_equal(generate().films, dataset.films)
    assert not np.array_equal(generate(seed=1).films, dataset.films)


def test_no_film_is_rated_before_its_year(dataset):
    years = dataset.times.astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970
    assert np.all(years >= dataset.catalogue.years[dataset.films])


def test_there_are_patterns_to_find(dataset):
    counts = np.sort(dataset.counts)
    assert counts[-40:].sum() > 0.2 * counts.sum()
    assert np.median(np.diff(dataset.times)) < 600

    genres = dataset.catalogue.genres[dataset.films]
    favourite = np.add.reduceat(genres.astype(int), dataset.offsets[:-1]).argmax(axis=1)
    liked = genres[np.arange(len(genres)), favourite[dataset.owners]]
    assert liked.mean() > 2 * genres.mean()
    assert dataset.ratings[liked].mean() > dataset.ratings[~liked].mean() + 0.3

    def foreseeable(films):
        successions = np.zeros((400, 400))
        np.add.at(successions, (films[:-1], films[1:]), 1)
        return successions.max(axis=1).sum()

    shuffled = np.lexsort((np.random.default_rng(0).random(len(genres)), dataset.owners))
    assert foreseeable(dataset.films) > 2 * foreseeable(dataset.films[shuffled])


def test_titles_are_distinct():
    titles = generate(1, 45_000, 1).catalogue.titles
    assert len({title[: -len(" (1999)")] for title in titles}) == len(titles)


def test_a_given_catalogue_is_used_however_bare():
    catalogue = catalogue_of({f"f{film}": ("Film", 0, []) for film in range(30)})
    made = generate(10, ratings=100, catalogue=catalogue)
    assert made.catalogue is catalogue
    assert made.counts.shape == (30,)


def test_what_is_written_is_read_back_and_labelled(dataset, tmp_path):
    write_dataset(dataset, tmp_path)
    loaded = load_dataset(tmp_path)
    assert "generated" in loaded.summary.lines()[0]
    for name in ("offsets", "films", "ratings", "times"):
        np.testing.assert_array_equal(getattr(loaded.dataset, name), getattr(dataset, name))
    for name in ("titles", "years", "genres"):
        read, made = (getattr(each.catalogue, name) for each in (loaded.dataset, dataset))
        np.testing.assert_array_equal(read, made)
