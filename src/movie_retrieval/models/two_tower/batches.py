"""Training batches: histories laid end to end and cut into windows, so that nothing is padding."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from movie_retrieval.arrays import Floats, Ints, offsets_of
from movie_retrieval.choices import SplitRule
from movie_retrieval.data.dataset import Dataset
from movie_retrieval.data.histories import Histories
from movie_retrieval.data.vocabulary import UNKNOWN
from movie_retrieval.models.neural.losses import log_chance_in_batch
from movie_retrieval.models.neural.network import Batch, Epoch
from movie_retrieval.models.two_tower.context import Context
from movie_retrieval.models.two_tower.trends import Trends
from movie_retrieval.models.two_tower.x import X

RULED_OUT = -1e4
_EARLIER_FILMS = 24  # drawn to stand for all that precede a window


@dataclass(frozen=True, eq=False)
class Batches:
    train: Dataset
    context: Context
    trends: Trends
    rule: SplitRule
    window: int
    rows: int
    spans: Ints

    @cached_property
    def _rated(self) -> Ints:
        return np.flatnonzero(self.train.counts)

    @cached_property
    def _log_chances(self) -> Floats:
        draws = self.rows * self.window
        shares = self.train.counts / len(self.train.films)
        n = X.neg
        return log_chance_in_batch((shares * draws + n / len(self._rated)) / (draws + n), draws + n)

    def epoch(self, rng: np.random.Generator) -> Epoch:
        users = rng.permutation(np.flatnonzero(self.spans))
        spans = self.spans[users]
        ends = np.cumsum(spans)
        count = -(-ends[-1] // (self.rows * self.window))
        starts = rng.permutation(count * self.rows).reshape(count, self.rows, 1) * self.window

        def batch(number: int, rng: np.random.Generator) -> Batch:
            slots = (starts[number] + np.arange(self.window)) % ends[-1]
            turns = ends.searchsorted(slots, side="right")
            owners = users[turns]
            return self._batch(owners, self.train.lengths[owners] - 1 - ends[turns] + slots, rng)

        return Epoch(count, batch)

    def _batch(self, users: Ints, places: Ints, rng: np.random.Generator) -> Batch:
        fresh = np.ones(users.shape, bool)
        fresh[:, 1:] = (users[:, 1:] != users[:, :-1]) | (places[:, 1:] != places[:, :-1] + 1)
        pieces = np.cumsum(fresh).reshape(users.shape) - 1
        histories = self._reorder(self.train.events(users[fresh]), rng)
        firsts = histories.offsets[pieces]
        events = firsts + places
        times = histories.times
        targets = events + 1
        now = times[events]
        lengths = histories.lengths[pieces]
        same = pieces[:, :, None] == pieces[:, None, :]
        if self.rule == "time":
            targets = targets + rng.integers(lengths - places - 1)
        if self.rule == "random":
            now = self.train.times[self.train.offsets[users + 1] - 1]
        ahead = targets[:, None, :] - events[:, :, None]
        later = same & (ahead > 0)
        if self.rule == "last":
            if X.ties:
                moments = np.cumsum(np.diff(times, prepend=0) != 0)[targets]
                ahead = moments[:, None, :] - moments[:, :, None] + 1
            nxt = later & (ahead == 1)
            labels = nxt / nxt.sum(-1, keepdims=True, dtype=np.float32)
            if X.soft:
                fade = np.triu(
                    np.float32(X.fade)
                    ** np.abs(
                        np.arange(self.window)[None] - np.arange(self.window)[:, None]
                    ).astype(np.float32)
                )
                soft = later * fade
                labels = (1 - X.soft) * labels + X.soft * soft / soft.sum(-1, keepdims=True)
        else:
            labels = later / later.sum(-1, keepdims=True, dtype=np.float32)
        periods = self.trends.periods(now)
        if self.rule == "time":
            lag = rng.integers(len(self.trends.levels) // 10 + 1, size=users.shape)
            periods = np.maximum(periods, self.trends.periods(times[targets]) - lag)

        drawn = rng.choice(self._rated, X.neg)
        candidates = np.union1d(histories.films[targets], drawn)
        columns = np.full(len(self.train.catalogue), len(candidates), np.int32)
        columns[candidates] = np.arange(len(candidates))
        answers = columns[histories.films[targets]]

        # where each candidate stands in each piece's history
        base = np.tile(
            np.append(-self._log_chances[candidates], np.float32(0)), (len(histories), 1)
        )
        if X.own:
            base[pieces, answers] = 0
        owners = histories.owners
        at = np.full(base.shape, np.iinfo(np.int32).max, np.int32)
        at[owners, columns[histories.films]] = np.arange(len(owners))
        offsets = base[:, :-1][pieces.ravel()]
        np.putmask(
            offsets, at[:, :-1][pieces.ravel()] <= events.reshape(-1, 1).astype(np.int32), RULED_OUT
        )

        before = places[:, :1]
        earlier = firsts[:, :1] + (
            (np.arange(_EARLIER_FILMS) + rng.random((len(users), 1))) / _EARLIER_FILMS * before
        ).astype(int)
        read = histories.films[np.hstack([events, earlier])]
        others = np.setdiff1d(read, candidates)
        columns[others] = len(candidates) + np.arange(len(others))
        known = np.where(rng.random(len(histories)) < 0.2, UNKNOWN, users[fresh])[pieces]
        distinct, period_rows = np.unique(periods, return_inverse=True)
        weights = (
            lengths.astype(np.float32) ** -X.lenw * (lengths - places).astype(np.float32) ** -X.endw
        )
        return {
            "films": np.concatenate([candidates, others]).astype(np.int32),
            "read": columns[read],
            "context": self.context.describe(histories, events, places, known),
            "opinions": self.context.opinions(histories.ratings[events]),
            "earlier_weights": (
                self.context.opinions(histories.ratings[earlier])
                * (before / _EARLIER_FILMS)[..., None]
            ).astype(np.float32),
            "pieces": pieces.astype(np.int32),
            "places": places.astype(np.float32),
            "answers": answers,
            "labels": labels.astype(np.float32),
            "weights": (weights / weights.sum()).astype(np.float32),
            "offsets": offsets,
            "trends": self.trends.levels[distinct[:, None], candidates].astype(np.float32),
            "periods": period_rows.ravel().astype(np.int32),
            "noise": rng.integers(
                1 << 63, size=(X.sites, *users.shape, X.width // 8), dtype=np.int64
            ).view(np.uint8)
            & 127,
        }

    def _reorder(self, histories: Histories, rng: np.random.Generator) -> Histories:
        groups = histories.owners
        if self.rule != "random":
            if not X.ties:
                return histories
            groups = groups + np.cumsum(np.diff(histories.times, prepend=0) != 0)
        order = np.argsort(groups + rng.random(len(groups)))
        return replace(histories, films=histories.films[order], ratings=histories.ratings[order])
