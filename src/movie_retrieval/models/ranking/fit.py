"""Fitting the ranking stage on top of a retrieval model and a rating model."""

from dataclasses import replace

import numpy as np

from movie_retrieval.arrays import Bools, Floats
from movie_retrieval.data.dataset import Dataset
from movie_retrieval.data.scale import LIKED_STARS, Scale
from movie_retrieval.data.split import Holdout
from movie_retrieval.data.vocabulary import UNKNOWN
from movie_retrieval.models.base import Predictor, Scorer, Task
from movie_retrieval.models.ranking.ranker import CANDIDATES, Ranker
from movie_retrieval.models.ranking.regression import fit_taste
from movie_retrieval.models.top_k import retrieve
from movie_retrieval.models.trends import trends

USUAL_BLEND = np.array([0.5, 0.5, 0.3, 0.5, 0.1, 0.0], np.float32)
LEAST_BLEND = (0, 0, 0.05, 0, None, None)  # taste always counts, so that its reasons are true
PULL = 10.0  # towards the usual blend, which a few hundred validation users outweigh
MOST_USERS = 10_000
HALF_LIFE = 1 / 64  # of the data's time span


def fit_ranker(task: Task[Ranker], scorer: Scorer, predictor: Predictor) -> Ranker:
    """The scorer and the predictor must not have seen `task.validation`."""
    ranker = unblended_ranker(task.train, task.seed)
    if task.previous is not None:
        return replace(ranker, blend=task.previous.blend)
    if task.validation is None:
        return ranker
    holdout = liked_only(task.validation, task.train.scale).sample(MOST_USERS, task.seed)
    if not len(holdout):
        return ranker
    candidates = retrieve(scorer, holdout.queries, len(task.train.catalogue), CANDIDATES)
    features = ranker.features(holdout.queries, candidates, predictor)
    wanted = np.array(
        [
            np.isin(films, holdout.targets.events(slice(row, row + 1)).films)
            for row, films in enumerate(candidates.films)
        ]
    )
    return replace(ranker, blend=fit_blend(features, candidates.films != UNKNOWN, wanted))


def unblended_ranker(train: Dataset, seed: int) -> Ranker:
    """A ranker with the usual blend: all that newcomers need."""
    recent, period_ends = trends(train, HALF_LIFE, 1 << 21)
    return Ranker(
        fit_taste(train, seed),
        USUAL_BLEND,
        train.scale,
        train.catalogue.genres,
        np.log1p(train.counts, dtype=np.float32),
        np.log1p(recent),
        period_ends,
    )


def liked_only(holdout: Holdout, scale: Scale) -> Holdout:
    return holdout.where(scale.to_stars(holdout.targets.ratings) >= LIKED_STARS)


def fit_blend(features: Floats, listed: Bools, wanted: Bools) -> Floats:
    """The weights under which a softmax over each list best finds its wanted films."""
    from scipy.optimize import minimize
    from scipy.special import logsumexp

    useful = wanted.any(axis=1)
    features, listed, wanted = features[useful].astype(np.float64), listed[useful], wanted[useful]
    # As in NDCG, several hits count for more than one, but not in proportion.
    labels = wanted / np.sqrt(wanted.sum(axis=1, keepdims=True))
    mass = labels.sum(axis=1, keepdims=True)

    def loss(blend: Floats) -> tuple[float, Floats]:
        logits = blend @ features
        logits -= logsumexp(logits, axis=1, b=listed, keepdims=True)
        errors = mass * listed * np.exp(logits * listed) - labels
        away = blend - USUAL_BLEND
        slope = np.einsum("qfc,qc->f", features, errors) + PULL * away
        return PULL * away @ away / 2 - np.vdot(labels, logits), slope

    bounds = [(least, None) for least in LEAST_BLEND]
    return minimize(loss, USUAL_BLEND, jac=True, bounds=bounds).x.astype(np.float32)
