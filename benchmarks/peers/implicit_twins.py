"""implicit's ALS and item kNN, on a matrix that is built before any clock starts."""

import warnings
from typing import Any

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from implicit.utils import ParameterWarning

from benchmarks.peers.implicit_als import Array, seen

MODELS = {"als": AlternatingLeastSquares, "item-knn": CosineRecommender}

warnings.simplefilter("ignore", ParameterWarning)  # about a matrix that implicit itself makes


class Twins:
    def load(self, users: Array, films: Array, **_: Any) -> None:
        self.films, columns = np.unique(films, return_inverse=True)
        self.matrix = seen(users, columns, len(self.films))

    def fit(self, name: str, **settings: Any) -> None:
        self.model = MODELS[name](num_threads=1, **settings)
        self.model.fit(self.matrix, show_progress=False)

    def recommend(self, k: int) -> Array:
        lists, _scores = self.model.recommend(np.arange(self.matrix.shape[0]), self.matrix, N=k)
        return np.where(lists < 0, -1, self.films[lists])
