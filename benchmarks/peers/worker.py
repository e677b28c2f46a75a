"""The peer's end of `harness.Peer`: it calls the methods of one object, and times each call."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np


def pack(values: dict[str, Any], path: Path) -> str:
    """Write the arrays to `path`, and return the other values as a line of JSON."""
    arrays: dict[str, Any] = {k: v for k, v in values.items() if isinstance(v, np.ndarray)}
    np.savez(path, **arrays)
    return json.dumps({k: v for k, v in values.items() if k not in arrays}) + "\n"


def unpack(line: str, path: Path) -> dict[str, Any]:
    with np.load(path) as arrays:
        return {**json.loads(line), **arrays}


def timings(calls: Iterable[Callable[[], object]]) -> list[float]:
    """The wall seconds of each call."""
    seconds = []
    for call in calls:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return seconds


def serve(runner: str, path: Path) -> None:
    # Whatever a peer prints goes to stderr, so that it cannot be taken for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    module, _, name = runner.partition(":")
    peer = getattr(import_module(f"benchmarks.peers.{module}"), name)()
    for line in sys.stdin:
        arguments = unpack(line, path)
        method = getattr(peer, arguments.pop("_method"))
        cpu, wall = time.process_time(), time.perf_counter()
        value = method(**arguments)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        replies.write(pack({"value": value, "cpu": cpu, "wall": wall}, path))


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]))
