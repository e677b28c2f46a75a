"""Surprise's and myfm's rating models. `load` converts the data, so that it is not timed."""

from contextlib import redirect_stderr
from io import StringIO
from typing import Any

import myfm
import numpy as np
import pandas as pd
import surprise
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Array = NDArray[Any]


class Surprise:
    def load(self, users: Array, films: Array, ratings: Array, **_: Any) -> None:
        frame = pd.DataFrame({"user": users, "film": films, "rating": ratings})
        reader = surprise.Reader(rating_scale=(float(ratings.min()), float(ratings.max())))
        self.train = surprise.Dataset.load_from_df(frame, reader).build_full_trainset()

    def fit_and_predict(self, users: Array, films: Array, kind: str, **settings: Any) -> Array:
        model = getattr(surprise, kind)(**settings).fit(self.train)
        pairs = zip(users.tolist(), films.tolist(), strict=True)
        return np.array([model.predict(user, film).est for user, film in pairs])


class Myfm:
    """Bayesian factorisation on ids alone."""

    def load(self, users: Array, films: Array, ratings: Array, width: int, **_: Any) -> None:
        self.shape = [int(users.max()) + 1, width]
        self.train, self.ratings = self.one_hot(users, films), ratings.astype(np.float64)

    def one_hot(self, users: Array, films: Array) -> csr_matrix:
        columns = np.column_stack([users, self.shape[0] + films]).ravel()
        parts = np.ones(len(columns)), columns, np.arange(0, len(columns) + 1, 2)
        return csr_matrix(parts, shape=(len(users), sum(self.shape)))

    def fit_and_predict(self, users: Array, films: Array, rank: int, sweeps: int) -> Array:
        model = myfm.MyFMRegressor(rank=rank, random_seed=0)
        with redirect_stderr(StringIO()):  # its progress bar
            model.fit(self.train, self.ratings, n_iter=sweeps, group_shapes=self.shape)
        ratings = model.predict(self.one_hot(users, films))
        return ratings.clip(self.ratings.min(), self.ratings.max())
