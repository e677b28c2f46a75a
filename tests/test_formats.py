"""What a release stored must open in every later one. Never regenerate these fixtures."""

import json
from dataclasses import MISSING, fields
from importlib import import_module
from pathlib import Path

import pytest

from movie_retrieval import RetrievalService

FORMATS = sorted((Path(__file__).parent / "fixtures").glob("format-*"))


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


def test_a_stored_bundle_gives_the_answers_it_gave(folder):
    service = RetrievalService.load(folder)
    for case in json.loads((folder / "answers.json").read_text()):
        items = getattr(service, case["method"])(**case["arguments"]).items
        assert [item.movie_id for item in items] == case["movie_ids"]
        assert [item.score for item in items] == pytest.approx(case["scores"], abs=1e-3)
        assert [item.predicted_rating for item in items] == pytest.approx(
            case["ratings"], abs=0.011
        )


def test_every_other_stored_class_still_takes_the_fields_it_had(folder):
    for path, stored in json.loads((folder / "classes.json").read_text()).items():
        module, name = path.split(":")
        now = fields(getattr(import_module(f"movie_retrieval.{module}"), name))
        needed = {part.name for part in now if part.default is part.default_factory is MISSING}
        assert needed <= set(stored) <= {part.name for part in now}, path
