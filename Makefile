PYTHON ?= python3
BIN := .venv/bin

.PHONY: check check-all test test-slow lint clean

check: .venv/installed
	$(BIN)/ruleproof check spec

check-all: .venv/installed
	$(BIN)/ruleproof check spec --size all

test: .venv/installed-dev
	$(BIN)/pytest -n auto -q

test-slow: .venv/installed-dev
	$(BIN)/pytest -n auto -q -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv dist .hypothesis .mypy_cache .pytest_cache .ruff_cache .import_linter_cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/installed
