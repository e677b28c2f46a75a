"""Array types, and helpers for ragged rows held as one flat column with offsets."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def offsets_of(lengths: Ints) -> Ints:
    """Where each row starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start:start + length`, one after another."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def blocks(rows: int, width: int, cells: int = 1 << 23) -> Iterator[slice]:
    """Cut `rows` rows of `width` cells into slices of about `cells` cells."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
