"""Trading a little relevance for variety, by maximal marginal relevance."""

import numpy as np

from movie_retrieval.arrays import Floats
from movie_retrieval.data.vocabulary import UNKNOWN
from movie_retrieval.models.top_k import TopK

SPARE_CANDIDATES = 90


def diversify(lists: TopK, vectors: Floats, k: int, diversity: float) -> TopK:
    """Pick k of each list in turn, each as high in it and as unlike those before as can be.

    Relevance is by place, not score, so that `diversity` means the same for every model.
    """
    height, depth = lists.films.shape
    rows = np.arange(height)
    candidates = vectors[lists.films]
    relevance = (1 - diversity) * np.linspace(1, 0, depth)
    likeness = np.zeros((height, depth))
    # Padding goes after every film, and no place is picked twice.
    penalty = np.where(lists.films == UNKNOWN, 1e9, 0)
    picks = np.empty((height, min(k, depth)), np.intp)
    for place in range(picks.shape[1]):
        picks[:, place] = pick = (relevance - diversity * likeness - penalty).argmax(axis=1)
        penalty[rows, pick] = np.inf
        likeness = np.maximum(likeness, (candidates @ candidates[rows, pick, :, None])[..., 0])
    return TopK(lists.films[rows[:, None], picks], lists.scores[rows[:, None], picks])
