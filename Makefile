PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.installed
	$(BIN)/segmentation app

test: .venv/.installed-dev
	$(BIN)/python -m pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The warehouse suite also needs the postgres and spark extras.
bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

# One stamp per extra in pyproject.toml.
.venv/.installed-%: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@
