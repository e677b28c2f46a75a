"""What the benchmarks share: peers in venvs of their own, real data, and Markdown tables.

with Peer("classic", "implicit_als:Als") as als:
    seconds = als.call("fit", **columns(split.train), width=width, factors=64).cpu
    lists = als.call("recommend", **columns(split.test.queries), k=10).value
"""

import argparse
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock

from benchmarks.peers.worker import pack, unpack
from movie_retrieval.data.dataset import Dataset
from movie_retrieval.data.histories import Histories
from movie_retrieval.progress import note

T = TypeVar("T")

HERE = Path(__file__).parent
WORK = HERE / ".work"
ONE_THREAD = dict.fromkeys(
    [
        *(f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")),
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
    ],
    "1",
)


def peer_python(venv: str) -> Path:
    """The interpreter of a venv that holds `peers/VENV.txt`, installed on first use."""
    requirements, folder = HERE / "peers" / f"{venv}.txt", WORK / "venvs" / venv
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not installed.exists() or installed.read_text() != requirements.read_text():
            note(f"Installing {requirements} into {folder}")
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            install = [python, "-m", "pip", "install", "--quiet", "--no-compile"]
            subprocess.run([*install, "-r", requirements], check=True, stdout=sys.stderr)
            installed.write_text(requirements.read_text())
    return python


class Reply(NamedTuple):
    value: Any  # an array or a JSON value
    cpu: float  # seconds inside the call alone: no imports, and no passing of arrays
    wall: float


class Peer:
    """An object of a class in `peers/`, named "module:Class", in a process with one thread."""

    def __init__(self, venv: str, runner: str) -> None:
        self._runner = runner
        self._folder = TemporaryDirectory()
        self._arrays = Path(self._folder.name) / "arrays.npz"
        self._process = subprocess.Popen(
            [peer_python(venv), "-m", "benchmarks.peers.worker", runner, self._arrays],
            cwd=HERE.parent,
            env=os.environ | ONE_THREAD,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
        )

    def call(self, method: str, /, **arguments: Any) -> Reply:
        """Call a method, with arrays and JSON values as its arguments."""
        request = pack({"_method": method, **arguments}, self._arrays)
        print(request, end="", file=self._process.stdin)
        if not (line := next(self._process.stdout or iter(()), "")):
            raise RuntimeError(f"{self._runner}.{method} failed; its error is above.")
        return Reply(**unpack(line, self._arrays))

    def __enter__(self) -> "Peer":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()
        self._folder.cleanup()


def in_fresh_process(function: Callable[..., T], *arguments: Any, threads: int = 1) -> T:
    """Call a function where nothing is imported or compiled yet, on so many threads."""
    os.environ.update(dict.fromkeys(ONE_THREAD, str(threads)))
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def peak_gigabytes() -> float:
    """The most memory that this process has held, mapped files included."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def columns(histories: Histories) -> dict[str, Any]:
    """One entry per event, oldest first in each row. `users` is the row's number."""
    return {
        "users": histories.owners,
        "films": histories.films,
        "ratings": histories.ratings,
        "times": histories.times,
    }


def parser(description: str | None) -> argparse.ArgumentParser:
    """A command line with the `--data` option that every benchmark takes."""
    options = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    default = os.environ.get("MOVIE_RETRIEVAL_DATA")
    options.add_argument(
        "--data",
        type=Path,
        default=default,
        required=default is None,
        help="a folder that holds ml-100k, ml-1m and ml-latest-small, as folders or zips",
    )
    return options


def find(data: Path, name: str) -> Path:
    """The folder or zip called `name`, in `data` or one level below it."""
    for pattern in (name, f"{name}.zip", f"*/{name}", f"*/{name}.zip"):
        for path in data.glob(pattern):
            return path
    raise SystemExit(f"{data} holds neither {name} nor {name}.zip. Download it there.")


@cache
def real_dataset(data: Path, name: str) -> Dataset:
    from movie_retrieval.data.load import load_dataset

    return load_dataset(find(data, name)).dataset


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
