"""RecTools' popularity, EASE and PureSVD, on a dataset that is built before any clock starts."""

from typing import Any

from rectools.dataset import Dataset
from rectools.models import EASEModel, PopularModel, PureSVDModel

from benchmarks.peers.rectools_models import Array, as_lists, frame

MODELS = {"popularity": PopularModel, "ease": EASEModel, "svd": PureSVDModel}


class Twins:
    def load(self, users: Array, films: Array, times: Array, **_: Any) -> None:
        self.dataset = Dataset.construct(frame(users, films, times))

    def fit(self, name: str, **settings: Any) -> None:
        self.model = MODELS[name](**settings).fit(self.dataset)

    def recommend(self, k: int) -> Array:
        users = self.dataset.user_id_map.external_ids
        found = self.model.recommend(users, self.dataset, k, filter_viewed=True)
        return as_lists(found, users.max() + 1, k)
