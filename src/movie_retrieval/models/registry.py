"""Every model by name. A model's file is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from movie_retrieval.errors import InputError

if TYPE_CHECKING:
    from movie_retrieval.models.base import Model

RETRIEVAL_MODELS = {
    "random": "random:Random",
    "popularity": "popularity:Popularity",
    "recent-popularity": "popularity:RecentPopularity",
    "user-knn": "user_knn:UserKnn",
    "item-knn": "item_knn:ItemKnn",
    "ease": "ease:Ease",
    "als": "als:Als",
    "svd": "svd:Svd",
    "two-tower": "two_tower.model:TwoTower",
    "two-tower-id": "two_tower_id:TwoTowerId",
    "two-tower-bce": "two_tower_bce:TwoTowerBce",
}

RATING_MODELS = {
    "biases": "ratings.biases:Biases",
    "user-knn": "ratings.knn:UserKnn",
    "item-knn": "ratings.knn:ItemKnn",
    "svd": "ratings.svd:Svd",
    "mf": "ratings.mf:Mf",
    "mlp": "ratings.mlp:Mlp",
    "pmf": "ratings.pmf:Pmf",
    "cooccurrence": "ratings.cooccurrence:Cooccurrence",
    "bayesian-fm": "ratings.bayesian_fm:BayesianFm",
}

DEFAULT_MODEL = "two-tower"
DEFAULT_RATING_MODEL = "bayesian-fm"
BASELINES = ("popularity", "recent-popularity")


def model_class(name: str, models: dict[str, str]) -> "type[Model[Any]]":
    if name not in models:
        raise InputError(f"There is no model {name!r}. Choose from: {', '.join(models)}.")
    module, _, attribute = models[name].partition(":")
    found: type[Model[Any]] = getattr(import_module(f"movie_retrieval.models.{module}"), attribute)
    return found
