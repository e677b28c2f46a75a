"""Bayesian factorisation."""

from dataclasses import dataclass

from movie_retrieval.models.base import Model, Predictor, Task


@dataclass(frozen=True)
class BayesianFm(Model[Predictor]):
    rank: int = 16
    sweeps: int = 200

    def fit(self, task: Task[Predictor]) -> Predictor:
        from movie_retrieval.models.ratings.gibbs import sample

        return sample(task.train, self.rank, self.sweeps, task.seed)
