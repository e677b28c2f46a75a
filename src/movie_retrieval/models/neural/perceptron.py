"""The network of the `mlp` rating model."""

from collections.abc import Mapping

import numpy as np

from movie_retrieval.arrays import Ints
from movie_retrieval.data.dataset import Dataset
from movie_retrieval.models.neural.backend import keras, tf
from movie_retrieval.models.neural.network import Network, Table


class Perceptron(Network):
    """Two biases, plus one hidden layer over a user's and a film's vectors and their product.

    A table's row is a bias, then a vector.
    """

    def __init__(
        self, train: Dataset, dimensions: int, hidden: int, dropout: float, penalty: float
    ) -> None:
        super().__init__()
        self.users = Table(len(train), 1 + dimensions)
        self.films = Table(len(train.catalogue), 1 + dimensions)
        self.hidden = keras.layers.Dense(hidden, activation="relu")
        self.hidden.build((None, 3 * dimensions))
        self.dropout = keras.layers.Dropout(dropout)
        self.readout = keras.layers.Dense(1, use_bias=False)
        self.readout.build((None, hidden))
        self._user_shares = _shares(penalty, train.lengths)
        self._film_shares = _shares(penalty, train.counts)

    def batch_loss(self, batch: Mapping[str, tf.Tensor]) -> tf.Tensor:
        users, films = self.users(batch["users"]), self.films(batch["films"])
        user, film = users[:, 1:], films[:, 1:]
        hidden = self.hidden(tf.concat([user, film, user * film], axis=1))
        ratings = (
            users[:, 0] + films[:, 0] + self.readout(self.dropout(hidden, training=True))[:, 0]
        )
        return tf.reduce_sum(
            tf.square(ratings - batch["ratings"])
            + tf.gather(self._user_shares, batch["users"]) * tf.reduce_sum(users * users, axis=1)
            + tf.gather(self._film_shares, batch["films"]) * tf.reduce_sum(films * films, axis=1)
        )


def _shares(penalty: float, counts: Ints) -> tf.Tensor:
    """A row's penalty, spread over its ratings so that an epoch charges it once."""
    return tf.constant(penalty / np.maximum(counts, 1), tf.float32)
