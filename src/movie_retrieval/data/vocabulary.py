"""Text ids and their positions in arrays."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from movie_retrieval.arrays import Ints
from movie_retrieval.stored import Stored

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Vocabulary(Stored):
    """Distinct ids sorted as text, so that positions do not depend on a file's row order."""

    ids: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    def position(self, id_: str) -> int:
        """Where the id stands, or `UNKNOWN`."""
        at = bisect_left(self.ids, id_)
        return at if at < len(self.ids) and self.ids[at] == id_ else UNKNOWN

    def positions(self, ids: Iterable[str]) -> Ints:
        return np.fromiter(map(self.position, ids), np.int32)
