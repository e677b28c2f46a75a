"""Intervals and paired tests. A figure is a mean over users, and users are the sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from movie_retrieval.arrays import Floats, Ints

SIGNIFICANCE = 0.05


def interval(values: Floats) -> list[float] | None:
    """Student's 95% interval of the mean. One user gives none."""
    if len(values) < 2:
        return None
    half = stdtrit(len(values) - 1, 1 - SIGNIFICANCE / 2) * _standard_error(values)
    return [float(values.mean() - half), float(values.mean() + half)]


def p_value(differences: Floats) -> float:
    """Of the two-sided paired t-test."""
    if len(differences) < 2 or not differences.any():
        return 1.0
    error = _standard_error(differences)
    return (
        float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 0.0
    )


def paired(values: Floats, baseline: Floats) -> dict[str, Any]:
    differences = values - baseline
    chance = p_value(differences)
    return {
        "difference": float(differences.mean()),
        "interval": interval(differences),
        "p_value": chance,
        "distinguishable": chance < SIGNIFICANCE,
    }


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """Raise p-values so that many tests together keep the error rate of one."""
    adjusted, highest = {}, 0.0
    for place, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[name] = highest = min(1.0, max(highest, p_values[name] * (len(p_values) - place)))
    return adjusted


def per_user(values: Floats, owners: Ints) -> Floats:
    """One value per user, with the mean of `values` and the spread that sampling users gives it.

    A user's ratings err together, so they may not count as independent. This is the delta method
    for a ratio of sums.
    """
    sums, counts = np.bincount(owners, values), np.bincount(owners)
    mean = sums.sum() / counts.sum()
    return mean + (sums - mean * counts) / counts.mean()


def summarise(values: Mapping[str, Floats]) -> dict[str, Any]:
    """The means and intervals of metrics that cannot be negative."""
    bounds = {metric: interval(column) for metric, column in values.items()}
    return {
        "test": {metric: float(column.mean()) for metric, column in values.items()},
        "intervals": {name: pair and [max(0.0, pair[0]), pair[1]] for name, pair in bounds.items()},
    }


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
