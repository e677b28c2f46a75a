"""What was being watched at any time, from the events before it."""

from typing import NamedTuple

import numpy as np

from movie_retrieval.arrays import Floats, blocks
from movie_retrieval.data.dataset import Dataset

MOST_PERIODS = 1024
MOST_CELLS = 1 << 23  # 32 MB, whatever the size of the catalogue
_SAMPLED_TIMES = 1 << 18


class Trends(NamedTuple):
    """Time t is in period `period_ends.searchsorted(t, side="right")`, as in `FactorScorer`."""

    counts: Floats  # float32 [periods, films]
    period_ends: Floats


def trends(train: Dataset, half_life: float, most_cells: int = MOST_CELLS) -> Trends:
    """Each film's events before each period, halving in weight every `half_life`.

    `half_life` is a share of the data's time span, and may be infinite. Periods hold about as
    many events each. The last begins with the latest event and counts them all; no other counts
    an event of its own, so a model trained on this table never finds its target in it.
    """
    width = len(train.catalogue)
    span = train.end - train.times.min(initial=train.end)
    if span == 0:
        return Trends(train.counts.astype(np.float32)[None], np.empty(0))
    ends = _period_ends(train, int(np.clip(most_cells // width, 2, MOST_PERIODS)))
    rate = np.log(2) / (half_life * span)

    counts = np.zeros((len(ends) + 1, width), np.float32)
    for events in blocks(len(train.films), 1, 1 << 20):
        times = train.times[events]
        closing = np.minimum(ends.searchsorted(times, side="right"), len(ends) - 1)
        weights = np.exp(rate * (times - ends[closing])).astype(np.float32)
        np.add.at(counts.ravel(), (closing + 1) * width + train.films[events], weights)
    for period, kept in enumerate(np.exp(-rate * np.diff(ends)).astype(np.float32), start=1):
        counts[period + 1] += kept * counts[period]
    return Trends(counts, ends)


def _period_ends(train: Dataset, periods: int) -> Floats:
    sample = train.times[:: 1 + len(train.times) // _SAMPLED_TIMES]
    inner = np.quantile(sample, np.arange(1, periods - 1) / (periods - 1), method="higher")
    return np.unique(np.append(inner, train.end))
