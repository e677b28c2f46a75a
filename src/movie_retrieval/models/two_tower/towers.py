"""The network."""

from collections.abc import Mapping

import numpy as np

from movie_retrieval.models.neural.backend import keras, tf
from movie_retrieval.models.neural.network import Network, Table
from movie_retrieval.models.two_tower.x import X


class Linear(keras.layers.Layer):
    def __init__(self, inputs, outputs, gain=1.0):
        super().__init__()
        self.kernel = self.add_weight(
            (inputs, outputs), keras.initializers.RandomNormal(stddev=gain * inputs**-0.5)
        )
        self.built = True

    def __call__(self, x):
        flat = tf.reshape(x, (-1, x.shape[-1])) @ self.kernel.value
        return tf.reshape(flat, (-1, *x.shape[1:-1], flat.shape[-1]))


def normalise(x):
    return x * tf.math.rsqrt(tf.reduce_mean(tf.square(x), -1, keepdims=True) + 1e-6)


class Block(keras.layers.Layer):
    def __init__(self, width):
        super().__init__()
        self.query, self.key, self.value, self.gate = (Linear(width, width) for _ in range(4))
        self.out = Linear(width, width, 0.3)
        self.forget = Linear(width, X.heads, 0.1)
        if X.ffn:
            self.up, self.down = Linear(width, X.ffn * width), Linear(X.ffn * width, width, 0.3)
        self.built = True

    def __call__(self, x, visible, hidden, drop, asked):
        def heads(z):
            return tf.transpose(
                tf.reshape(z, (-1, z.shape[1], X.heads, z.shape[2] // X.heads)), (0, 2, 1, 3)
            )

        h = normalise(x)
        fading = tf.nn.softplus(self.forget(h) + np.linspace(-1, -5, X.heads, dtype=np.float32))
        clock = tf.transpose(visible @ fading, (0, 2, 1))[:, :, None]
        q = heads(self.query(h[:, asked]) * (x.shape[-1] // X.heads) ** -0.5 * X.qs)
        scores = tf.matmul(q, heads(self.key(h)), transpose_b=True) + clock + hidden[:, None, asked]
        mixed = tf.transpose(tf.nn.softmax(scores) @ heads(self.value(h)), (0, 2, 1, 3))
        x = x[:, asked]
        mixed = tf.reshape(mixed, (-1, *x.shape[1:]))
        if X.an:
            mixed = normalise(mixed)
        x += self.out(drop(mixed * tf.nn.silu(self.gate(h[:, asked]))))
        if X.ffn:
            x += drop(self.down(tf.nn.relu(self.up(normalise(x)))))
        return x


class Towers(Network):
    def __init__(self, features, words, context, width, blocks, dropout):
        super().__init__()
        self.features, self.words, self.dropout, self.width = (
            tf.constant(features),
            tf.constant(words),
            dropout,
            width,
        )
        self.ids = Table(len(features), width * (1 + X.untie) + 1, X.init)
        self.word_table = Table(words.max() + 1, width, 0.001)
        self.describe = Linear(features.shape[1], width, 0.1)
        self.context = Linear(context, width * (1 + X.film), 0.3)
        self.taste = Linear(2 * width, width, 0.3)
        self.blocks = [Block(width) for _ in range(blocks)]
        self.head = Linear(width, width)
        self.trend = self.add_weight((3,), keras.initializers.Constant(X.tr0 / 10))
        self.built = True

    def films(self, films):
        own = self.ids.call(films)
        w = self.width
        shared = self.describe(tf.gather(self.features, films)) * X.feat
        if X.words:
            words = tf.gather(self.words, films)
            shared += (
                tf.reduce_sum(
                    self.word_table.call(words) * tf.cast(words > 0, tf.float32)[..., None], 1
                )
                * X.words
            )
        if X.untie:
            a, b, bias = tf.split(own, [w, w, 1], 1)
            v = shared + a
            return (v + b * X.us) * X.ins, v, bias[:, 0] * X.bs
        a, bias = tf.split(own, [w, 1], 1)
        v = shared + a
        return v * X.ins, v, bias[:, 0] * X.bs

    def users(
        self, films, context, opinions, earlier, pieces, places, drop=lambda x: x, last=False
    ):
        n = films.shape[1]
        visible = tf.cast(pieces[:, :, None] == pieces[:, None, :], tf.float32) * np.tri(
            n, dtype=np.float32
        )
        hidden = (visible - 1) * 1e4
        c = self.context(context)
        if X.film:
            c, g = tf.split(c, 2, -1)
            x = films * (1 + g) + c
        else:
            x = films + c
        if X.taste:
            sums = visible @ tf.concat([films, films * opinions[..., 1:]], -1) + visible[
                :, :, :1
            ] * tf.reshape(earlier, (-1, 1, 2 * self.width))
            x += self.taste(sums / (places[..., None] + 3))
        x = drop(x)
        for block in self.blocks:
            x = block(
                x,
                visible,
                hidden,
                drop,
                slice(-1, None) if last and block is self.blocks[-1] else slice(None),
            )
        x = normalise(x)
        if X.dh:
            x = drop(x)
        return (self.head(x) if X.head else x) * X.outs

    def batch_loss(self, batch: Mapping[str, tf.Tensor]) -> tf.Tensor:
        noise = iter(tf.unstack(batch["noise"]))
        cut = round(self.dropout * 128)

        def drop(x):
            return x * (tf.cast(next(noise) >= cut, tf.float32) * (128 / (128 - cut)))

        inputs, vectors, bias = self.films(batch["films"])
        n = batch["pieces"].shape[1]
        films, earlier = (
            tf.gather(inputs, batch["read"][:, :n]),
            tf.gather(inputs, batch["read"][:, n:]),
        )
        earlier = tf.matmul(batch["earlier_weights"], earlier, transpose_a=True)
        queries = self.users(
            films,
            batch["context"],
            batch["opinions"],
            earlier,
            batch["pieces"],
            batch["places"],
            drop,
        )
        count = tf.shape(batch["offsets"])[1]
        bias = bias[:count] + tf.tensordot(batch["trends"], self.trend * X.trs, 1)
        return softmax_loss(tf.reshape(queries, (-1, self.width)), vectors[:count], bias, batch)


def softmax_loss(queries, vectors, bias, batch):
    rows, n = batch["answers"].shape
    weights = tf.reshape(batch["weights"], (-1, 1))
    cells = (
        tf.reshape(tf.range(rows * n), (rows, n, 1)) * tf.shape(vectors)[0]
        + batch["answers"][:, None]
    )

    @tf.custom_gradient
    def loss(queries, vectors, bias):
        logits = (
            tf.matmul(queries, vectors, transpose_b=True)
            + tf.gather(bias, batch["periods"])
            + batch["offsets"]
        )
        chances = tf.nn.softmax(logits)
        flat = tf.reshape(chances, [-1])
        value = -tf.reduce_sum(
            tf.math.log(tf.gather(flat, tf.linalg.diag_part(cells)) + 1e-9) * batch["weights"]
        )
        hit = tf.where(batch["labels"] > 0)
        with tf.control_dependencies([value]):
            errors = tf.tensor_scatter_nd_sub(
                flat, tf.gather_nd(cells, hit)[:, None], tf.gather_nd(batch["labels"], hit)
            )
        errors = tf.reshape(errors, tf.shape(logits))

        def gradient(up):
            e = errors * (weights * up)
            return (
                e @ vectors,
                tf.matmul(e, queries, transpose_a=True),
                tf.math.unsorted_segment_sum(e, batch["periods"], tf.shape(bias)[0]),
            )

        return value, gradient

    return loss(queries, vectors, bias)
