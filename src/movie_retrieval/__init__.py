"""Build, honestly evaluate and serve a movie recommender."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from movie_retrieval.errors import BundleError, InputError, LeakageError, MovieRetrievalError

if TYPE_CHECKING:
    from movie_retrieval.serving.filters import Filters
    from movie_retrieval.serving.service import RetrievalService

__all__ = [
    "BundleError",
    "Filters",
    "InputError",
    "LeakageError",
    "MovieRetrievalError",
    "RetrievalService",
]

_HOMES = {"Filters": "filters", "RetrievalService": "service"}


def __getattr__(name: str) -> Any:
    """Import the service on first use, so that `--help` and training do not wait for it."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.serving.{_HOMES[name]}"), name)
