"""Time and memory to read, validate, split and audit ratings.

Large files are generated, once, into .work/. `--netflix` adds 100M rows in the Netflix layout.
"""

import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import WORK, find, in_fresh_process, parser, peak_gigabytes, table
from movie_retrieval.data.audit import audit
from movie_retrieval.data.load import load_dataset
from movie_retrieval.data.sample import generate, write_dataset
from movie_retrieval.data.split import split_dataset

SHAPES = {  # users, films, ratings
    "100K": (1_000, 1_700, 100_000),
    "1M": (6_000, 4_000, 1_000_000),
    "10M": (70_000, 10_000, 10_000_000),
    "32M": (200_000, 87_585, 32_000_000),
}
NETFLIX = (480_189, 17_770, 100_480_507)


def write_movielens(shape: tuple[int, int, int], folder: Path) -> None:
    write_dataset(generate(*shape), folder)


def write_netflix(shape: tuple[int, int, int], folder: Path) -> None:
    """Grouped by film and dated by day, so that each user's rows lie far apart."""
    dataset = generate(*shape)
    order = np.argsort(dataset.films.astype(np.int16), kind="stable")
    owners, user_ids = dataset.owners, pa.array(dataset.users.ids)
    plain = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "combined_data_1.txt").open("wb") as file:
        groups = np.split(order, np.cumsum(dataset.counts)[:-1])
        for film, rows in zip(dataset.catalogue.vocabulary.ids, groups, strict=True):
            file.write(f"{film}:\n".encode())
            days = (dataset.times[rows] // 86_400).astype("datetime64[D]")
            columns = [user_ids.take(owners[rows]), dataset.ratings[rows], days]
            pyarrow.csv.write_csv(pa.table(columns, list("urd")), file, plain)


def generated(name: str, shape: tuple[int, int, int], netflix: bool = False) -> Path:
    folder = WORK / "reading" / name
    if not folder.exists():
        partial = folder.with_suffix(".part")
        in_fresh_process(write_netflix if netflix else write_movielens, shape, partial)
        partial.rename(folder)
    return folder


def measure(path: Path) -> list[str]:
    """Seconds so far and peak memory after each step, and CPU seconds in all."""
    began, cpu_began = time.perf_counter(), time.process_time()

    def so_far() -> str:
        return f"{time.perf_counter() - began:.2f} s, {peak_gigabytes():.2f} GB"

    dataset = load_dataset(path).dataset
    row = [f"{len(dataset.films):,}", so_far()]
    split = split_dataset(dataset)
    del dataset
    row.append(so_far())
    audit(split)
    return [*row, so_far(), f"{time.process_time() - cpu_began:.2f}"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sizes", nargs="*", choices=SHAPES, default=list(SHAPES))
    options.add_argument("--netflix", action="store_true")
    given = options.parse_args()

    cases = {name: find(given.data, name) for name in ("ml-100k", "ml-1m")}
    cases |= {f"generated {size}, CSV": generated(size, SHAPES[size]) for size in given.sizes}
    if given.netflix:
        cases["generated 100M, Netflix layout"] = generated("netflix", NETFLIX, netflix=True)
    header = ["Data", "Ratings", "Read and validate", "and split", "and audit", "CPU s"]
    print(table(header, ([name, *in_fresh_process(measure, path)] for name, path in cases.items())))


if __name__ == "__main__":
    main()
