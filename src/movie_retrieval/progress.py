"""Notes and progress bars. They go to stderr, so that stdout holds results alone."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def track(steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Show a bar on a terminal, once the work has taken a second."""
    from tqdm import tqdm

    return tqdm(steps, desc=label, total=total, delay=1, leave=False, disable=None)
