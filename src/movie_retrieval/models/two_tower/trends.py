"""What was being watched at each time, from earlier events alone."""

from dataclasses import dataclass

import numpy as np

from movie_retrieval.arrays import Floats, Ints, blocks
from movie_retrieval.data.dataset import Dataset

HALF_LIVES = np.array([0.004, 0.04, np.inf])  # as shares of all events
_MOST_CELLS = 12_000_000  # of a [periods, films] table
_MOST_PERIODS = 64
_FEWEST_EVENTS = 100  # in a period
_UNWATCHED = 0.5  # added to every count, so that its log is finite


@dataclass(frozen=True, eq=False)
class Trends:
    """Periods hold equally many events, and the last one begins after them all."""

    period_ends: Floats
    levels: Floats  # float16 [periods, films, half-lives]: log of the faded count of past events

    @classmethod
    def of(cls, train: Dataset) -> "Trends":
        films, events = len(train.catalogue), len(train.times)
        periods = max(1, min(_MOST_PERIODS, _MOST_CELLS // films, events // _FEWEST_EVENTS))
        times = train.times[:: events // 1_000_000 + 1]
        inner = np.quantile(times, np.arange(1, periods) / periods, method="higher")
        ends = np.unique([*inner, train.end]) if train.dated else np.empty(0)

        # An event at the very end belongs to the last period's past. Any other that falls on a
        # boundary counts from the next one, so that it never foretells its own second.
        counts = np.zeros((len(ends) + 1) * films, np.float32)
        for part in blocks(events, 1):
            known_from = np.minimum(ends.searchsorted(train.times[part], "right") + 1, len(ends))
            np.add.at(counts, known_from * films + train.films[part], np.float32(1))

        levels = np.empty((len(ends) + 1, films, len(HALF_LIVES)), np.float16)
        faded = np.zeros((len(HALF_LIVES), films), np.float32)
        for period, fresh in enumerate(counts.reshape(-1, films)):
            faded *= 0.5 ** (fresh.sum() / events / HALF_LIVES[:, None])
            faded += fresh
            levels[period] = np.log1p(faded / _UNWATCHED).T
        return cls(ends, levels)

    def periods(self, times: Floats) -> Ints:
        return self.period_ends.searchsorted(times, side="right")

    def bias(self, weights: Floats) -> Floats:
        """Float32 [periods, films]."""
        return np.stack([level.astype(np.float32) @ weights for level in self.levels])
