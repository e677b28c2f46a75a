"""Dataclasses saved as JSON and `.npy` files, with no pickle."""

import json
from dataclasses import dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np

_PACKAGE = "movie_retrieval"
_STATE = "state.json"
_MAP_FROM_BYTES = 1 << 24


@dataclass(frozen=True, eq=False)
class Stored:
    """A dataclass whose fields are arrays, JSON values or other `Stored` objects.

    The names of a subclass, its module and its fields are part of the bundle format.
    Loaded arrays may be read-only.
    """

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _STATE).write_text(json.dumps(_pack(self, folder, "")), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        loaded: Self = _unpack(json.loads((folder / _STATE).read_bytes()), folder)
        return loaded


def _pack(value: Any, folder: Path, prefix: str) -> dict[str, Any]:
    if isinstance(value, Stored):
        module = type(value).__module__.removeprefix(f"{_PACKAGE}.")
        parts = {
            field.name: _pack(getattr(value, field.name), folder, f"{prefix}{field.name}.")
            for field in fields(value)
        }
        return {"class": f"{module}:{type(value).__name__}", "fields": parts}
    if isinstance(value, np.ndarray):
        np.save(folder / f"{prefix}npy", value, allow_pickle=False)
        return {"array": f"{prefix}npy"}
    return {"value": value.item() if isinstance(value, np.generic) else value}


def _unpack(state: dict[str, Any], folder: Path) -> Any:
    if "class" in state:
        parts = {name: _unpack(part, folder) for name, part in state["fields"].items()}
        return _stored_class(state["class"])(**parts)
    if "array" in state:
        path = folder / Path(state["array"]).name
        # Mapped arrays cost nothing until read, and server workers share their pages.
        large = path.stat().st_size >= _MAP_FROM_BYTES
        return np.asarray(np.load(path, mmap_mode="r" if large else None))
    return state["value"]


def _stored_class(path: str) -> type[Stored]:
    """Only this package's `Stored` classes can be named, so a file cannot run code."""
    module, _, name = path.partition(":")
    found = getattr(import_module(f"{_PACKAGE}.{module}"), name)
    if not (isinstance(found, type) and issubclass(found, Stored)):
        raise ValueError(f"{path} is not a stored class")
    return found
