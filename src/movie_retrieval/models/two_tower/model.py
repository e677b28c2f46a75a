"""The two-tower's entry in the registry."""

from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar

from movie_retrieval.models.base import Model, Task, tunable
from movie_retrieval.models.two_tower.scorer import TwoTowerScorer
from movie_retrieval.models.two_tower.settings import Settings, defaults_for


@dataclass(frozen=True)
class TwoTower(Model[TwoTowerScorer]):
    """A setting left at None follows from the size of the data."""

    width: int | None = None  # of every vector
    blocks: int | None = tunable(None, 1, 3)  # of attention
    window: int | None = tunable(None, 16, 128, log=True)  # events that attention reads
    dropout: float | None = tunable(None, 0.0, 0.5)
    foresight: float | None = tunable(None, 0.0, 0.8)  # the label's share for films after the next
    learning_rate: float | None = tunable(None, 0.002, 0.015, log=True)
    weight_decay: float | None = tunable(None, 0.02, 2.0, log=True)
    epochs: int | None = None
    batch_size: int | None = None  # events
    patience: int | None = None

    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "best": {"width": 128, "blocks": 2, "dropout": 0.2, "epochs": 24, "patience": 12}
    }

    def fit(self, task: Task[TwoTowerScorer]) -> TwoTowerScorer:
        if task.previous:
            settings = Settings(**task.previous.settings)
        else:
            given = {name: value for name, value in asdict(self).items() if value is not None}
            settings = replace(defaults_for(task.train), **given)

        from movie_retrieval.models.two_tower.training import fit

        return fit(settings, task)
