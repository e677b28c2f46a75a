"""A visitor's films. The browser holds them by movie id, and sends them with each question."""

import csv
import io
import math
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from movie_retrieval.data.vocabulary import UNKNOWN
from movie_retrieval.errors import InputError
from movie_retrieval.serving.entries import MAX_ROWS
from movie_retrieval.serving.filters import Filters
from movie_retrieval.serving.imports import write_personal
from movie_retrieval.serving.results import Recommendation
from movie_retrieval.serving.service import RetrievalService


class Opinion(NamedTuple):
    movie_id: str
    stars: Annotated[float, Field(ge=0, le=5)] | None  # None: watched but not rated
    time: FiniteFloat | None  # Unix seconds, where an export gave a date


class Held(BaseModel):
    """What the browser holds."""

    opinions: list[Opinion] = Field([], max_length=MAX_ROWS)  # the latest last
    watchlist: list[str] = Field([], max_length=MAX_ROWS)


@dataclass(frozen=True)
class Visitor:
    """What the browser holds, as far as one bundle knows the films."""

    service: RetrievalService
    opinions: dict[int, Opinion]  # by position in the catalogue
    watchlist: list[str]
    strangers: int  # how many opinions are of films that this bundle lacks

    @classmethod
    def read(cls, text: str, service: RetrievalService) -> Self:
        try:
            held = Held.model_validate_json(text)
        except ValidationError as error:
            raise InputError(
                f"Your ratings cannot be used: {error.errors()[0]['msg']}. Press Start again."
            ) from None
        position = service.catalogue.vocabulary.position
        opinions = {position(opinion.movie_id): opinion for opinion in held.opinions}
        opinions.pop(UNKNOWN, None)
        watchlist = [id_ for id_ in held.watchlist if position(id_) != UNKNOWN]
        return cls(service, opinions, watchlist, len(held.opinions) - len(opinions))

    def recommend(self, k: int, filters: Filters, diversity: float) -> Recommendation:
        service, opinions = self.service, self.opinions.values()
        if any(opinion.time is not None for opinion in opinions):
            with TemporaryDirectory() as folder:  # the service takes dates only from a file
                path = Path(folder, "ratings.csv")
                path.write_text(self.csv(), encoding="utf-8", newline="")
                return service.recommend(
                    k=k, ratings=path, out_of=5, filters=filters, diversity=diversity
                )
        stars = {id_: stars for id_, stars, _ in opinions if stars is not None}
        ratings = service.scale.from_stars(np.array(list(stars.values()))).tolist()
        return service.recommend(
            k=k,
            ratings=dict(zip(stars, ratings, strict=True)),
            watched=[id_ for id_, stars, _ in opinions if stars is None],
            filters=filters,
            diversity=diversity,
        )

    def csv(self) -> str:
        """A table that the app and `recommend --ratings` both read back, dates included."""
        stars = {
            film: math.nan if opinion.stars is None else opinion.stars
            for film, opinion in self.opinions.items()
        }
        rows = csv.reader(io.StringIO(write_personal(stars, self.service.catalogue)))
        times = ["" if time is None else f"{time:.0f}" for *_, time in self.opinions.values()]
        text = io.StringIO()
        csv.writer(text).writerows(
            [*row, time] for row, time in zip(rows, ["timestamp", *times], strict=True)
        )
        return text.getvalue()
