"""Ordering films by what a person will like, and saying why."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from movie_retrieval.arrays import Bools, Floats, Ints
from movie_retrieval.data.histories import Queries
from movie_retrieval.data.scale import LIKED_STARS, Scale
from movie_retrieval.data.vocabulary import UNKNOWN
from movie_retrieval.models.base import Pairs, Predictor
from movie_retrieval.models.ranking.taste import Taste
from movie_retrieval.models.top_k import TopK, top_k
from movie_retrieval.stored import Stored

CANDIDATES = 100
FEATURES = ("retrieval score", "retrieval place", "taste", "stars", "trend", "popularity")
DISLIKED_STARS = 2.0
FEWEST_DISLIKES = 3  # in a genre, and `DISLIKED_SHARE` of its ratings, before it is shunned
DISLIKED_SHARE = 0.8

_PLACES = -np.log(np.arange(CANDIDATES, dtype=np.float32) + 3)


@dataclass(frozen=True, eq=False)
class Ranker(Stored):
    """A known user's candidates come from retrieval, and are ordered by a blend of `FEATURES`.

    A newcomer's ratings are a sample of their taste and not a sequence of viewings, so the taste
    model alone orders every film for them.
    """

    taste: Taste
    blend: Floats  # float32, one weight for each of `FEATURES`
    scale: Scale
    genres: Bools  # [films, genres]
    popularity: Floats  # float32 [films] log counts
    trends: Floats  # float32 [periods, films] log recent counts
    period_ends: Floats

    def rank(self, queries: Queries, retrieval: Floats, predictor: Predictor, k: int) -> TopK:
        """The best k of the films whose `retrieval` score is finite. Shunned genres come last."""
        lists = self._order(queries, retrieval, predictor, k)
        for row, (films, stars) in enumerate(self._histories(queries)):
            if (shunned := self._shunned(films, stars)) is not None:
                query = queries[row : row + 1]
                parts = (
                    np.where(out, -np.inf, retrieval[row, None]) for out in (shunned, ~shunned)
                )
                first, last = (self._order(query, part, predictor, k) for part in parts)
                lists.films[row], lists.scores[row] = _chain(first, last)
        return lists

    def reasons(self, query: Queries, films: Ints) -> Ints:
        """For each film, the liked film that adds most to its taste score, or `UNKNOWN`."""
        if not len(query.films):
            return np.full(len(films), UNKNOWN, np.int32)
        order = query.films.argsort()
        history, stars = query.films[order], self.scale.to_stars(query.ratings[order])
        shares = self.taste.shares(history, stars, films)
        liked = shares * (stars >= LIKED_STARS)
        # A film whose shares sum to nothing stands in the list for other reasons than these.
        supported = np.minimum(liked.max(axis=1), shares.sum(axis=1)) > self.taste.prior[films]
        return np.where(supported, history[liked.argmax(axis=1)], UNKNOWN)

    def features(self, queries: Queries, candidates: TopK, predictor: Predictor) -> Floats:
        """[queries, FEATURES, candidates], the same whatever the scale of retrieval's scores."""
        films, scores = candidates
        height, depth = films.shape
        features = np.empty((height, len(FEATURES), depth), np.float32)
        lowest = scores.min(axis=1, keepdims=True, where=films != UNKNOWN, initial=np.inf)
        above = np.maximum(scores - lowest, 0)
        features[:, 0] = above / np.maximum(above[:, :1], 1e-30)
        features[:, 1] = _PLACES[:depth]
        for row, history in enumerate(self._histories(queries)):
            taste = self.taste.scores(*history, films[row])
            features[row, 2] = np.log(taste + 0.05 * taste.max())
        pairs = Pairs(np.arange(height).repeat(depth), films.ravel(), queries.now.repeat(depth))
        features[:, 3] = self.scale.to_stars(predictor.predict(queries, pairs)).reshape(films.shape)
        periods = self.period_ends.searchsorted(queries.now, side="right")
        features[:, 4] = self.trends[periods[:, None], films]
        features[:, 5] = self.popularity[films]
        return features

    def _order(self, queries: Queries, retrieval: Floats, predictor: Predictor, k: int) -> TopK:
        new = queries.users == UNKNOWN
        if not new.any():
            return self._by_blend(queries, retrieval, predictor, k)
        lists = top_k(self._by_taste(queries, retrieval), k)
        if len(known := np.flatnonzero(~new)):
            blended = self._by_blend(queries[known], retrieval[known], predictor, k)
            lists.films[known], lists.scores[known] = blended
        return lists

    def _by_taste(self, queries: Queries, retrieval: Floats) -> Floats:
        scores = np.array([self.taste.scores(*history) for history in self._histories(queries)])
        return np.where(retrieval > -np.inf, scores, -np.inf)

    def _by_blend(self, queries: Queries, retrieval: Floats, predictor: Predictor, k: int) -> TopK:
        films, scores = top_k(retrieval, max(k, CANDIDATES))
        candidates = TopK(films[:, :CANDIDATES], scores[:, :CANDIDATES])
        blended = self.blend @ self.features(queries, candidates, predictor)
        if k > CANDIDATES:  # the rest follow in the order of retrieval
            steps = np.log(
                np.arange(CANDIDATES, films.shape[1], dtype=np.float32) / (CANDIDATES - 1)
            )
            blended = np.hstack([blended, blended.min(axis=1, keepdims=True) - steps])
        blended[films == UNKNOWN] = -np.inf
        best = np.arange(len(films))[:, None], (-blended).argsort(axis=1, kind="stable")[:, :k]
        return TopK(films[best], blended[best])

    def _histories(self, queries: Queries) -> list[tuple[Ints, Floats]]:
        stars = self.scale.to_stars(queries.ratings)
        return [(queries.films[a:b], stars[a:b]) for a, b in pairwise(queries.offsets.tolist())]

    def _shunned(self, films: Ints, stars: Floats) -> Bools | None:
        """The films of any genre that this person keeps disliking; None if there is no such genre.

        People who pan five horror films do go on to watch more, and like a few, so no model
        fitted to histories learns this.
        """
        disliked = stars <= DISLIKED_STARS
        if np.count_nonzero(disliked) < FEWEST_DISLIKES:
            return None
        genres = self.genres.take(films, axis=0)
        dislikes = genres[disliked].sum(axis=0)
        shunned = dislikes >= np.maximum(FEWEST_DISLIKES, DISLIKED_SHARE * genres.sum(axis=0))
        return self.genres[:, shunned].any(axis=1) if shunned.any() else None


def _chain(first: TopK, last: TopK) -> tuple[Ints, Floats]:
    """One list, then as much of another as fits, its scores lowered to stay behind."""
    films, scores = first.films[0], first.scores[0]
    taken = np.count_nonzero(films != UNKNOWN)
    if taken < len(films) and last.films[0, 0] != UNKNOWN:
        drop = max(0, last.scores[0, 0] - scores[taken - 1] + 1) if taken else 0
        films[taken:] = last.films[0, : len(films) - taken]
        scores[taken:] = last.scores[0, : len(films) - taken] - drop
    return films, scores
