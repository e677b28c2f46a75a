"""PureSVD: a history is projected on the leading singular vectors of the watch matrix."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from movie_retrieval.arrays import Floats
from movie_retrieval.models.base import Model, Scorer, Task, tunable
from movie_retrieval.models.embeddings import UserTableScorer, spread
from movie_retrieval.models.memory_based import watch_matrix
from movie_retrieval.models.popularity import tie_break

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPARE_DIMENSIONS = 16


@dataclass(frozen=True, eq=False)
class SvdScorer(UserTableScorer):
    def fold_in(self, watched: Floats) -> Floats:
        return watched.sum(axis=0)


@dataclass(frozen=True)
class Svd(Model[Scorer]):
    dimensions: int = tunable(16, 4, 256, log=True)

    grid = tuple({"dimensions": dimensions} for dimensions in (8, 16, 32, 64))

    def fit(self, task: Task[Scorer]) -> SvdScorer:
        train = task.train
        matrix = watch_matrix(train)
        # At full rank the matrix is only reproduced, and every unseen film scores zero.
        rank = max(1, min(self.dimensions, min(matrix.shape) // 2))
        _, films = truncated_svd(matrix, rank, task.seed, passes=8)
        return SvdScorer(
            spread(films, train).T.copy(),
            tie_break(train),
            np.empty(0),
            matrix @ films,
            train.lengths > 0,
        )


def truncated_svd(
    matrix: "csr_array", rank: int, seed: int, passes: int = 5
) -> tuple[Floats, Floats]:
    """The leading singular values and [columns, rank] right vectors, by subspace iteration.

    The default `passes` are enough for features; more bring the last few vectors nearer to exact.
    A matrix with fewer rows or columns than `rank` gives as many as it has.
    """
    from scipy.linalg import qr, svdvals

    shape = matrix.shape[1], min(rank + _SPARE_DIMENSIONS, *matrix.shape)
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
    shift = 0.0
    for done in range(passes):
        stretched = matrix.T @ (matrix @ basis) - shift * basis
        basis, stretch = qr(stretched, mode="economic", check_finite=False)
        if done:
            # Centring the unwanted eigenvalues on zero makes them die away about twice as fast.
            shift = (shift + float(svdvals(stretch)[-1])) / 2
    image = matrix @ basis
    squares, rotation = np.linalg.eigh(image.T @ image)
    return np.sqrt(squares[::-1][:rank].clip(min=0)), basis @ rotation[:, ::-1][:, :rank]
