"""The bundle: everything that serving needs, and how it is checked and read.

    bundle/manifest.json    the format, the versions, and which folder is current, with checksums
    bundle/<folder>/        model/, index/, similarity/ and report.html

An export writes a new folder, then replaces the manifest in one rename.
"""

import json
import mmap
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from movie_retrieval.arrays import Floats, Ints
from movie_retrieval.data.dataset import Dataset
from movie_retrieval.errors import BundleError
from movie_retrieval.models.recommender import Recommender
from movie_retrieval.models.similarity import Similarity
from movie_retrieval.serving.titles import TitleIndex
from movie_retrieval.stored import Stored

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Index(Stored):
    """The users and films that are served, and what is worked out for them ahead of time."""

    dataset: Dataset  # every rating, held-out ones too
    counts: Ints  # these two are the dataset's, stored to spare a start-up a pass over it
    end: float
    now: Floats  # when each user is taken to ask, as in evaluation
    user_vectors: Floats | None  # where the scorer is a FactorScorer
    titles: TitleIndex


@dataclass(frozen=True)
class Manifest:
    format_version: int
    model_version: str
    index_version: str
    folder: str
    checksums: dict[str, str]


@dataclass(frozen=True, eq=False)
class Bundle:
    model: Recommender
    index: Index
    similarity: Similarity
    report: str  # HTML

    def save(self, folder: Path) -> None:
        self.model.save(folder / "model")
        self.index.save(folder / "index")
        self.similarity.save(folder / "similarity")
        (folder / "report.html").write_text(self.report, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        return cls(
            Recommender.load(folder / "model"),
            Index.load(folder / "index"),
            Similarity.load(folder / "similarity"),
            (folder / "report.html").read_text(encoding="utf-8"),
        )


def manifest_path(artifacts: Path) -> Path:
    return artifacts / "bundle" / "manifest.json"


def checksum(path: Path) -> str:
    """Guards against damage, not forgery: SHA-256 would double a large bundle's start-up."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return xxh3_128_hexdigest(data)


def read_manifest(artifacts: Path) -> Manifest:
    path = manifest_path(artifacts)
    if not path.is_file():
        raise BundleError(
            f"There is no bundle in {artifacts}. Make one with `movie-retrieval all --artifacts "
            f"{artifacts}` (add `--dataset sample` to try it offline), or name another --artifacts."
        )
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise BundleError(
                f"The bundle in {artifacts} has format {fields['format_version']}, newer than "
                f"format {FORMAT_VERSION} that this release reads. Upgrade movie-retrieval."
            )
        return Manifest(**fields)
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(artifacts, "manifest.json cannot be read") from error


def open_bundle(artifacts: Path) -> tuple[Manifest, Bundle]:
    """The current bundle, once every file of it matches its checksum."""
    manifest = read_manifest(artifacts)
    folder = manifest_path(artifacts).parent / manifest.folder
    try:
        for name, expected in manifest.checksums.items():
            if not (folder / name).stat().st_size or checksum(folder / name) != expected:
                raise _damaged(artifacts, f"{name} does not match its checksum")
        return manifest, Bundle.load(folder)
    except FileNotFoundError as error:
        if read_manifest(artifacts) != manifest:  # an export replaced it while we were reading
            return open_bundle(artifacts)
        raise _damaged(artifacts, f"{error.filename} is missing") from error


def _damaged(artifacts: Path, cause: str) -> BundleError:
    return BundleError(
        f"The bundle in {artifacts} is damaged: {cause}. Restore it from a copy, or write it "
        f"again with `movie-retrieval export --artifacts {artifacts}`."
    )
