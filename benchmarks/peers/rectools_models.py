"""RecTools' HSTU, SASRec and EASE, through its public interface."""

import logging
import warnings
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from rectools import Columns
from rectools.dataset import Dataset, IdMap, Interactions
from rectools.dataset.context import get_context
from rectools.models import EASEModel, HSTUModel, SASRecModel

Array = NDArray[Any]

logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
warnings.simplefilter("ignore")


def frame(users: Array, films: Array, times: Array) -> pd.DataFrame:
    """Events for RecTools, whose sorts by time are stable and so keep the order of ties."""
    return pd.DataFrame(
        {
            Columns.User: users.astype(np.int64),
            Columns.Item: films.astype(np.int64),
            Columns.Weight: 1.0,
            Columns.Datetime: pd.to_datetime(times.astype(np.int64), unit="s"),
        }
    )


def as_lists(found: pd.DataFrame, height: int, k: int) -> Array:
    lists = np.full((height, k), -1, np.int32)
    lists[found[Columns.User], found[Columns.Rank] - 1] = found[Columns.Item]
    return lists


class Ease:
    def fit(
        self, users: Array, films: Array, ratings: Array, times: Array, seed: int, **settings: Any
    ) -> None:
        dataset = Dataset.construct(frame(users, films, times))
        self.films = dataset.item_id_map
        self.model = EASEModel(recommend_n_threads=1, **settings).fit(dataset)

    def recommend(self, users: Array, films: Array, times: Array, k: int, **_: Any) -> Array:
        known = np.isin(films, self.films.external_ids)
        rows = IdMap.from_values(np.unique(users[known]).astype(np.int64))
        events = frame(users[known], films[known], times[known])
        dataset = Dataset(rows, self.films, Interactions.from_raw(events, rows, self.films))
        found = self.model.recommend(rows.external_ids, dataset, k, filter_viewed=True)
        return as_lists(found, users.max() + 1, k)


class Sasrec:
    kind: Any = SASRecModel

    def fit(
        self, users: Array, films: Array, ratings: Array, times: Array, seed: int, **settings: Any
    ) -> None:
        """Train for the first `epochs` epochs."""
        torch.manual_seed(seed)
        self.dataset = Dataset.construct(frame(users, films, times))
        self.model = self.kind(**settings)
        self.train_on()

    def train_on(self) -> None:
        """Train for as many epochs again."""
        self.model.fit_partial(self.dataset, self.model.epochs, self.model.epochs)

    def recommend(
        self, users: Array, films: Array, times: Array, now: Array, k: int, **_: Any
    ) -> Array:
        """`now` is when each user asks: HSTU gets it in place of the target's time."""
        rows = np.arange(len(now))
        timed = self.model.require_recommend_context
        found = self.model.recommend(
            rows,
            Dataset.construct(frame(users, films, times)),
            k,
            filter_viewed=True,
            on_unsupported_targets="ignore",
            context=get_context(frame(rows, rows, now)) if timed else None,
        )
        return as_lists(found, len(rows), k)


class Hstu(Sasrec):
    kind = HSTUModel
