"""Someone who is not in the data, as a query."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from movie_retrieval.arrays import Floats, Ints
from movie_retrieval.data.histories import Queries
from movie_retrieval.data.scale import Scale
from movie_retrieval.data.vocabulary import UNKNOWN
from movie_retrieval.errors import InputError
from movie_retrieval.serving.bundle import Index

LIKE_STARS, DISLIKE_STARS = 5.0, 1.0
_UNRATED_STARS = 3.5  # a film that was watched says a little about taste, and nothing against it
_LEAST_WELCOME_STARS = 2.5


@dataclass
class Newcomer:
    """Stars and a time for each film, NaN where unknown. A later opinion replaces an earlier."""

    opinions: dict[int, tuple[float, float]] = field(default_factory=dict)

    def add(self, films: Ints, stars: Floats | float, times: Floats | float = np.nan) -> None:
        columns = (column.tolist() for column in np.broadcast_arrays(stars, times, films)[:2])
        self.opinions.update(zip(films.tolist(), zip(*columns, strict=True), strict=True))

    def query(self, index: Index) -> Queries:
        scale = index.dataset.scale
        films = np.fromiter(self.opinions, np.int32)
        stars, times = np.array(list(self.opinions.values())).reshape(-1, 2).T
        stars = np.where(np.isnan(stars), _UNRATED_STARS, stars)
        if not scale.graded:  # a model of a watch log would take a dislike for interest
            welcome = stars >= _LEAST_WELCOME_STARS
            films, stars, times = films[welcome], stars[welcome], times[welcome]
        now = np.nanmax(times, initial=index.end)
        times = np.where(np.isnan(times), now, times)
        # Films of one moment take a fixed, scrambled order, whatever order they were given in.
        order = np.lexsort((films.astype(np.uint32) * np.uint32(0x9E3779B1), times))
        return Queries(
            np.array([0, len(films)]),
            films[order],
            scale.from_stars(stars[order]).astype(np.float32),
            times[order],
            np.array([UNKNOWN]),
            np.array([now]),
        )


def stars_of(ratings: Mapping[str, float], scale: Scale) -> Floats:
    """Ratings on `scale` as stars. Half a star passes even where the data starts at one."""
    low = min(scale.low, scale.high / 10)
    for movie_id, rating in ratings.items():
        if isinstance(rating, bool) or not (
            isinstance(rating, float | int | Real) and low <= rating <= scale.high
        ):
            raise InputError(
                f"The rating of film {movie_id!r} is {rating!r}. "
                f"Give a number from {low:g} to {scale.high:g}."
            )
    return scale.to_stars(np.fromiter(ratings.values(), np.float64))
