from math import log2

import numpy as np
import pytest

from movie_retrieval.evaluation.metrics import accuracy, exposure, hits
from tests.builders import newcomer


def test_accuracy_of_a_list_worked_by_hand():
    found = hits(np.array([[4, 7, 1, 9, -1]]), newcomer({7: 5, 9: 5, 3: 5}))
    values = {name: row[0] for name, row in accuracy(found, np.array([3]), 10).items()}
    assert values == pytest.approx(
        {
            "recall@10": 2 / 3,
            "precision@10": 0.2,
            "ndcg@10": (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3) + 1 / log2(4)),
            "mrr@10": 0.5,
        }
    )


def test_a_full_list_is_ideal_when_there_are_more_targets_than_places():
    assert accuracy(np.ones((1, 2), bool), np.array([5]), 2)["ndcg@2"] == pytest.approx([1])


def test_exposure_worked_by_hand():
    found = exposure(np.array([[0, 1], [0, -1], [0, 2]]), np.array([9, 5, 4, 1]), 2)
    held = np.array([3, 1, 1, 0])
    gini = np.abs(held[:, None] - held).mean() / (2 * held.mean())
    assert found == pytest.approx({"coverage@2": 0.75, "gini@2": gini, "head_share@2": 0.6})
