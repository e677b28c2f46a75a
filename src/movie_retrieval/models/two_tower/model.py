"""The two-tower's settings."""

from dataclasses import dataclass

from movie_retrieval.models.base import Model, Task, tunable
from movie_retrieval.models.two_tower.scorer import TwoTowerScorer


@dataclass(frozen=True)
class TwoTower(Model[TwoTowerScorer]):
    width: int = 64
    blocks: int = 1
    window: int = 48
    dropout: float = tunable(0.25, 0.0, 0.5)
    learning_rate: float = tunable(0.005, 0.001, 0.02, log=True)
    weight_decay: float = tunable(0.1, 0.01, 1.0, log=True)
    epochs: int = 5
    batch_size: int = 768
    patience: int | None = None

    def fit(self, task: Task[TwoTowerScorer]) -> TwoTowerScorer:
        from movie_retrieval.models.two_tower.training import fit

        return fit(self, task)
