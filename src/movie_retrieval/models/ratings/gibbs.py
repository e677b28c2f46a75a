"""Sampling a factorisation whose priors are themselves learnt."""

import numpy as np

from movie_retrieval.arrays import Floats
from movie_retrieval.data.dataset import Dataset
from movie_retrieval.models.ratings.coordinates import sides
from movie_retrieval.models.ratings.factors import FactorPredictor, from_factors, standardised
from movie_retrieval.progress import track


def sample(train: Dataset, rank: int, sweeps: int, seed: int) -> FactorPredictor:
    rng = np.random.default_rng(seed)
    users, films = sides(train, rank, rng)
    residuals = standardised(train)
    totals: list[Floats] = [np.zeros_like(users.vectors), np.zeros_like(films.vectors)]
    penalty = np.zeros(1 + rank)
    kept = sweeps - sweeps // 5
    for sweep in track(range(sweeps), "Sampling"):
        users.weights[:] = (1 + len(residuals)) / (1 + residuals @ residuals)
        for side, other, total in ((users, films, totals[0]), (films, users, totals[1])):
            means = np.broadcast_to(side.vectors.mean(axis=0), side.vectors.shape)
            squares = ((side.vectors - means) ** 2).sum(axis=0)
            precisions = (1 + len(means)) / (1 + squares) if sweep > 2 else np.full(1 + rank, 10)
            noise = rng.standard_normal(means.shape, np.float32)
            side.update(other, residuals, means, precisions, noise)
            if sweep >= sweeps - kept:
                total += side.vectors / kept
                if side is users:
                    penalty += precisions / users.weights[0] / kept
    return from_factors(train, totals[0], totals[1], penalty)
