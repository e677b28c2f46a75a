"""From a task to a scorer."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from movie_retrieval.arrays import Floats
from movie_retrieval.models.base import Task
from movie_retrieval.models.neural.backend import tf
from movie_retrieval.models.neural.optimizers import Adam
from movie_retrieval.models.neural.quiet import quiet
from movie_retrieval.models.neural.training import Plan, train
from movie_retrieval.models.two_tower.batches import Batches
from movie_retrieval.models.two_tower.context import Context
from movie_retrieval.models.two_tower.features import film_features, title_words
from movie_retrieval.models.two_tower.scorer import Inputs, TwoTowerScorer
from movie_retrieval.models.two_tower.towers import Towers
from movie_retrieval.models.two_tower.trends import Trends
from movie_retrieval.models.two_tower.x import X

if TYPE_CHECKING:
    from movie_retrieval.models.two_tower.model import TwoTower


@dataclass(frozen=True, eq=False)
class _Draft(TwoTowerScorer):
    """A scorer in training, which runs the user tower in TensorFlow to spare a conversion."""

    tower: Any

    def run(self, inputs: Inputs) -> Floats:
        return self.tower(**inputs).numpy()


def fit(model: "TwoTower", task: Task[TwoTowerScorer], optimizer=None) -> TwoTowerScorer:
    data, previous = task.train, task.previous
    context = previous.context if previous else Context.of(data)
    trends = Trends.of(data)
    features, words = film_features(data.catalogue), title_words(data.catalogue)
    X.width = model.width
    X.sites = 1 + X.dh + model.blocks * (1 + bool(X.ffn))

    def build() -> Towers:
        towers = Towers(features, words, context.width, model.width, model.blocks, model.dropout)
        if previous:
            shapes = [weights.shape for weights in towers.weights]
            parts = np.split(previous.weights, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
            towers.set_weights(list(map(np.reshape, parts, shapes)))
        return towers

    traced = {}

    def draft(towers: Towers) -> _Draft:
        inputs, vectors, bias = (part.numpy() for part in towers.films(np.arange(len(features))))
        unrated = data.counts == 0
        bias[unrated] = np.median(bias[~unrated]) - np.log1p(unrated.sum() / (~unrated).sum())
        bias[unrated & ~data.catalogue.listed] = -np.inf
        if id(towers) not in traced:
            traced[id(towers)] = tf.function(
                lambda **inputs: towers.users(**inputs, last=True)[:, 0],
                reduce_retracing=True,
                autograph=False,
            )
        return _Draft(
            np.ascontiguousarray(vectors.T),
            trends.bias(towers.trend.numpy() * X.trs) + bias,
            trends.period_ends,
            context,
            model.window,
            inputs,
            np.empty(0, np.uint8),
            np.concatenate([weights.ravel() for weights in towers.get_weights()]),
            traced[id(towers)],
        )

    spans = np.maximum(data.lengths - 1, 0)
    batches = Batches(
        data,
        context,
        trends,
        task.rule,
        model.window,
        max(1, model.batch_size // model.window),
        spans,
    )
    rate = model.learning_rate / (4 if previous else 1)
    plan = Plan(
        optimizer or Adam(rate, model.weight_decay, beta_2=0.98),
        1 if previous else model.epochs,
        model.patience,
        lambda done: min(done / 0.05, (1 - done) / 0.7, 1),
    )
    judge = task.judge
    if spans.any():
        towers, _ = train(
            build,
            batches.epoch,
            plan,
            task,
            (lambda towers: judge(draft(towers))) if judge else None,
        )
    else:
        towers = build()
    final = draft(towers)
    if optimizer:
        return final
    example = final.inputs(data.queries(np.flatnonzero(data.lengths)[:1]))
    specs = {name: tf.TensorSpec(part.shape, part.dtype, name) for name, part in example.items()}
    with quiet():
        function = tf.function(final.tower.python_function, autograph=False).get_concrete_function(
            **specs
        )
        flat = tf.lite.TFLiteConverter.from_concrete_functions([function]).convert()
    final = replace(final, user_tower=np.frombuffer(flat, np.uint8))
    return TwoTowerScorer(*(getattr(final, field.name) for field in fields(TwoTowerScorer)))
