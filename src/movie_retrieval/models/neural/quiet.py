"""Silence for native libraries, which log straight to the file descriptor."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR = 2
_TURN = threading.RLock()  # two threads that overlapped would leave stderr silenced for good


@contextmanager
def quiet() -> Iterator[None]:
    """Discard what any thread writes to stderr meanwhile. Exceptions pass through."""
    with _TURN:
        sys.stderr.flush()
        terminal, nowhere = os.dup(_STDERR), os.open(os.devnull, os.O_WRONLY)
        try:
            os.dup2(nowhere, _STDERR)
            yield
        finally:
            sys.stderr.flush()
            os.dup2(terminal, _STDERR)
            os.close(terminal)
            os.close(nowhere)
