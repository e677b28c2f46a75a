"""Two towers that are each one embedding table, and the two losses that train them."""

from collections.abc import Mapping

from movie_retrieval.data.dataset import Dataset
from movie_retrieval.models.neural.backend import tf
from movie_retrieval.models.neural.losses import in_batch_softmax
from movie_retrieval.models.neural.network import Network, Table


class IdTowers(Network):
    def __init__(self, train: Dataset, dimensions: int, l2: float) -> None:
        super().__init__()
        self.users = Table(len(train), dimensions)
        self.films = Table(len(train.catalogue), dimensions)
        self.l2 = l2

    def penalty(self, users: tf.Tensor, films: tf.Tensor) -> tf.Tensor:
        """L2 on the batch's own rows, so that the others need no update."""
        if not self.l2:
            return 0.0
        return 2 * self.l2 * (tf.nn.l2_loss(users) + tf.nn.l2_loss(films))


class SoftmaxTowers(IdTowers):
    """Each event's film against the other films of the batch."""

    def batch_loss(self, batch: Mapping[str, tf.Tensor]) -> tf.Tensor:
        ids = batch["films"]
        users, films = self.users(batch["users"]), self.films(ids)
        logits = tf.matmul(users, films, transpose_b=True)
        losses = in_batch_softmax(logits, tf.range(tf.size(ids)), ids[:, None] == ids)
        # Summed: the gradients of a mean are too small to move Adagrad.
        return tf.reduce_sum(losses) + self.penalty(users, films)


class BinaryTowers(IdTowers):
    """Each event's film is a yes, and each of its random `negatives` a no."""

    def batch_loss(self, batch: Mapping[str, tf.Tensor]) -> tf.Tensor:
        users = self.users(batch["users"])
        films = self.films(tf.concat([batch["films"][:, None], batch["negatives"]], axis=1))
        logits = tf.reduce_sum(users[:, None] * films, axis=2)
        labels = tf.one_hot(tf.zeros_like(batch["users"]), logits.shape[1])
        losses = tf.nn.sigmoid_cross_entropy_with_logits(labels, logits)
        return tf.reduce_sum(losses) + self.penalty(users, films)
