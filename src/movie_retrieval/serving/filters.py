"""Which films a list may hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from movie_retrieval.arrays import Bools, Ints
from movie_retrieval.data.catalogue import Catalogue
from movie_retrieval.data.vocabulary import UNKNOWN, Vocabulary
from movie_retrieval.errors import InputError, NotFoundError


@dataclass(frozen=True)
class Filters:
    """A film must pass every one. They apply before the top k is taken, so lists stay full."""

    genres: Sequence[str] = ()  # at least one of these, in any case
    exclude_genres: Sequence[str] = ()
    min_year: int | None = None  # either bound rules out films of unknown year
    max_year: int | None = None
    min_ratings: int = 0
    allow: Sequence[str] | None = None  # movie ids; an empty list allows nothing
    deny: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("genres", "exclude_genres"):
            if isinstance(value := getattr(self, name), str):
                raise InputError(f"{name} takes a list: write [{value!r}].")
        if (
            self.min_year is not None
            and self.max_year is not None
            and self.min_year > self.max_year
        ):
            raise InputError(
                f"The first year, {self.min_year}, is after the last, {self.max_year}. Swap them."
            )

    def mask(self, catalogue: Catalogue, counts: Ints) -> Bools:
        passing = counts >= self.min_ratings
        if self.genres:
            passing &= _in_genres(catalogue, self.genres)
        if self.exclude_genres:
            passing &= ~_in_genres(catalogue, self.exclude_genres)
        if self.min_year is not None:
            passing &= (catalogue.years > 0) & (catalogue.years >= self.min_year)
        if self.max_year is not None:
            passing &= (catalogue.years > 0) & (catalogue.years <= self.max_year)
        if self.allow is not None:
            passing &= np.isin(np.arange(len(catalogue)), film_positions(catalogue, self.allow))
        passing[film_positions(catalogue, self.deny)] = False
        return passing


def film_positions(catalogue: Catalogue, movie_ids: Sequence[str]) -> Ints:
    """Where the films stand. Every one must be in the catalogue."""
    films = look_up(catalogue.vocabulary, "movie id", movie_ids)
    if missing := [repr(movie_ids[at]) for at in (films == UNKNOWN).nonzero()[0][:5]]:
        raise NotFoundError(
            f"No film has the id {', '.join(missing)}. Search by title to find a film's id."
        )
    return films


def look_up(vocabulary: Vocabulary, kind: str, ids: Sequence[str]) -> Ints:
    """Positions or `UNKNOWN`. A number for an id is refused, and not taken as unknown."""
    if isinstance(ids, str):
        raise InputError(f"Give each {kind} in a list: write [{ids!r}].")
    positions = vocabulary.positions(ids)
    for id_ in compress(ids, (positions == UNKNOWN).tolist()):
        check_id(kind, id_)
    return positions


def check_id(kind: str, id_: object) -> None:
    if not isinstance(id_, str) or not id_.strip():
        raise InputError(f'A {kind} is text that is not blank, such as "42"; got {id_!r}.')


def _in_genres(catalogue: Catalogue, genres: Sequence[str]) -> Bools:
    columns = {name.casefold(): column for column, name in enumerate(catalogue.genre_names)}
    for genre in genres:
        if genre.casefold() not in columns:
            known = ", ".join(catalogue.genre_names) or "none, so leave this filter out"
            raise InputError(f"There is no genre {genre!r}. The catalogue's genres are: {known}.")
    return catalogue.genres[:, [columns[genre.casefold()] for genre in genres]].sum(axis=1) > 0
