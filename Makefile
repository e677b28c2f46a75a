PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint demo

run: $(VENV)/.installed  ## the whole pipeline on generated ratings, then recommendations
	$(BIN)/movie-retrieval all --dataset sample
	$(BIN)/movie-retrieval recommend --user-id 42

test: $(VENV)/.installed
	$(BIN)/pytest --cov --numprocesses 2 --dist loadfile

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(VENV)/.installed
	$(BIN)/movie-retrieval demo

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@
