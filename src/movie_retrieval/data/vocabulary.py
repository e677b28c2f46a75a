"""Text ids and their positions in arrays."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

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
        return np.fromiter(map(self._table.get, ids, repeat(UNKNOWN)), np.int32)

    @cached_property
    def _table(self) -> dict[str, int]:
        """Faster for many ids, but too slow to build for a process that looks up one."""
        return dict(zip(self.ids, range(len(self.ids)), strict=True))
