"""Writing files and folders so that a failure or a kill leaves the old ones whole."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from movie_retrieval.errors import InputError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path beside `target` to write a file or folder at. On success it takes `target`'s place."""
    draft, old = (target.with_name(f".{target.name}.{tag}") for tag in ("draft", "old"))
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(draft, old)
    try:
        yield draft
        if draft.is_dir() and target.exists():
            target.rename(old)  # a rename cannot replace a folder
        draft.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        remove(draft, old)


def spare_inputs(output: Path | None, *inputs: Path | str | None) -> None:
    """Refuse an --output that would replace a file that the same command reads."""
    if output and output.is_file():
        for path in filter(None, inputs):
            if Path(path).is_file() and output.samefile(path):
                raise InputError(f"--output would replace {path}, an input. Name another file.")


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Have a file reach the disk, so that a power cut cannot undo what came before a rename."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8")
        flush(draft)


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, indent=2, allow_nan=False) + "\n")
