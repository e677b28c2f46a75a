from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from movie_retrieval.models.neural.backend import tf
from movie_retrieval.models.neural.losses import in_batch_softmax, log_chance_in_batch

ODDS = np.float32([[1, 2, 3], [4, 1, 5]])
NOTHING = np.zeros((2, 3), bool)


def losses(excluded=NOTHING):
    return in_batch_softmax(np.log(ODDS), [0, 2], tf.constant(excluded)).numpy()


def test_plain_softmax():
    assert losses() == pytest.approx([-log(1 / 6), -log(5 / 10)])


def test_an_accidental_hit_is_left_out_and_the_target_is_not():
    films = np.array([7, 8, 7])
    hits = films[[0, 2], None] == films
    assert losses(hits) == pytest.approx([-log(1 / 3), -log(5 / 6)])


def test_a_query_with_no_negatives_has_no_loss():
    assert losses(~NOTHING).tolist() == [0, 0]


def test_positions_of_a_window_share_their_users_mask_and_it_gets_no_gradient():
    logits = tf.Variable(np.log(ODDS)[None])
    with tf.GradientTape() as tape:
        loss = in_batch_softmax(logits, [[0, 2]], tf.constant([[[False, True, False]]]))
    assert loss.numpy()[0] == pytest.approx([-log(1 / 4), -log(5 / 9)])
    expected = [[-3 / 4, 0, 3 / 4], [4 / 9, 0, -4 / 9]]
    np.testing.assert_allclose(tape.gradient(loss, logits)[0], expected, atol=1e-6)


def test_the_chance_of_being_drawn_in_two_tries():
    chances = np.exp(log_chance_in_batch(np.array([0.5, 0.1, 1]), 2))
    assert chances == pytest.approx([0.75, 0.19, 1])


@given(st.floats(0, 1), st.integers(1, 10**6))
def test_a_log_chance_is_finite_and_at_most_zero(share, draws):
    assert -np.inf < log_chance_in_batch(np.array([share]), draws)[0] <= 0
