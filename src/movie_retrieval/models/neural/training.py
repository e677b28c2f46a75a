"""The training loop of every neural model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from movie_retrieval.errors import TrainingError
from movie_retrieval.models.base import Task
from movie_retrieval.models.neural.backend import keras, tf
from movie_retrieval.models.neural.checkpoints import Checkpoints, Progress
from movie_retrieval.models.neural.learner import Learner, Net
from movie_retrieval.models.neural.network import Epoch
from movie_retrieval.models.neural.optimizers import Optimizer
from movie_retrieval.progress import note, track


@dataclass(frozen=True)
class Plan:
    """How to train."""

    optimizer: Optimizer
    epochs: int
    patience: int | None = None  # stop after so many epochs without a better judgement
    pace: Callable[[float], float] = lambda done: 1.0  # scales the rate, by the share of epochs
    averaging: float = 0.0  # what a running average of the weights keeps at each epoch's end
    xla: bool = False  # compiles once for each shape of batch


def train(
    build: Callable[[], Net],
    shuffle: Callable[[np.random.Generator], Epoch],
    plan: Plan,
    task: Task[Any],
    judge: Callable[[Net], float] | None = None,
) -> tuple[Net, int]:
    """The network at its best epoch by `judge`, or else at its last, and that epoch's number.

    `build` makes the network with its first weights, and `shuffle` lays out one epoch. All
    randomness follows from the task's seed, so a resumed run ends where an unbroken one would.
    """
    keras.utils.set_random_seed(task.seed)
    learner = Learner(build, plan.optimizer, tf.distribute.get_strategy(), plan.xla)
    network = build()  # to judge and to return: on one device, and free to hold an average
    checkpoints = Checkpoints(task.checkpoints)
    progress, state = checkpoints.load(learner.state())
    learner.restore(state)
    del state
    if learner.steps:
        note(f"Resuming from a checkpoint, after {learner.steps:,} steps of training.")

    def run_epoch() -> None:
        epoch = shuffle(np.random.default_rng([task.seed, progress.epochs]))
        steps = math.ceil(epoch.batches / learner.replicas)
        label = f"Epoch {progress.epochs + 1} of {plan.epochs}"
        for step in track(range(learner.steps - progress.steps, steps), label):

            def batch(replica: int, step: int = step) -> Any:
                number = step * learner.replicas + replica
                rng = np.random.default_rng([task.seed, progress.epochs, number + 1])
                return epoch.batch(number % epoch.batches, rng)

            done = (progress.epochs + (step + 0.5) / steps) / plan.epochs
            if not math.isfinite(learner.step(batch, plan.pace(done))):
                raise TrainingError(
                    f"Training diverged in epoch {progress.epochs + 1}. Lower the learning rate."
                )
            if checkpoints.due:
                checkpoints.save(progress, learner.state())

    def review() -> Progress:
        weights = learner.network.get_weights()
        for new, old in zip(weights, progress.average, strict=False):
            new += plan.averaging * (old - new)
        after = replace(
            progress,
            epochs=progress.epochs + 1,
            steps=learner.steps,
            average=weights if plan.averaging else [],
        )
        network.set_weights(weights)
        quality = judge(network) if judge else after.epochs
        if quality <= progress.best_quality:
            return after
        return replace(after, best_epoch=after.epochs, best_quality=quality, best=weights)

    patience = plan.patience or plan.epochs
    try:
        while progress.epochs < min(plan.epochs, progress.best_epoch + patience):
            run_epoch()
            progress = review()
    except KeyboardInterrupt:
        checkpoints.save(progress, learner.state())
        raise
    if checkpoints.exist:  # so that a kill in a later stage costs no training
        checkpoints.save(progress, learner.state())
    network.set_weights(progress.best)
    return network, progress.best_epoch
