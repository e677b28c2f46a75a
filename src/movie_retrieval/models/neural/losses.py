"""Softmax over the films of a batch, in place of the whole catalogue."""

import numpy as np

from movie_retrieval.arrays import Floats
from movie_retrieval.models.neural.backend import tf

_RULED_OUT = -1e9  # no chance after softmax, and still finite


def log_chance_in_batch(shares: Floats, draws: float) -> Floats:
    """Log of the chance that a film with this share of all targets is among `draws` of them."""
    shares = np.clip(shares.astype(np.float64), 1e-12, 1 - 1e-12)
    return np.log(-np.expm1(draws * np.log1p(-shares))).astype(np.float32)


def in_batch_softmax(logits: tf.Tensor, labels: tf.Tensor, excluded: tf.Tensor) -> tf.Tensor:
    """The cross-entropy of each query against the batch's candidates.

    `logits` is [..., candidates], and `labels` [...] holds the column of each query's target.
    `excluded` broadcasts to `logits` and marks what is no fair negative, such as another copy of
    the target (an accidental hit). The label's own column always counts.
    """
    others = tf.range(tf.shape(logits)[-1]) != tf.cast(labels, tf.int32)[..., None]
    fair = tf.where(excluded & others, _RULED_OUT, logits)
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels, fair)
