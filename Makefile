PYTHON ?= python3
PYTEST_FLAGS ?= -n auto
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
WINDOWS := $(CURDIR)/.tools-windows/python
GAMES := dicebridge dream-school

.PHONY: check check-all books check-books page test test-slow test-studio test-lowest test-windows lint soak mutants fuzz bench clean

check: .venv/installed
	$(BIN)/ruleproof check spec

check-all: .venv/installed
	$(BIN)/ruleproof check spec --size all --strict

books: .venv/installed-dev
	for g in $(GAMES); do \
	  $(BIN)/ruleproof book spec/$$g/$$g.rules -o spec/$$g/RULEBOOK.md -o dist/$$g.html -o dist/$$g.pdf && \
	  $(BIN)/ruleproof print spec/$$g/$$g.rules -o dist/$$g-kit.pdf || exit; done

check-books: .venv/installed
	for g in $(GAMES); do $(BIN)/ruleproof book spec/$$g/$$g.rules -o spec/$$g/RULEBOOK.md --check || exit; done

test: .venv/installed-dev
	$(BIN)/pytest -n auto -q

page: studio/node_modules/installed
	npm --prefix studio run --silent build

test-studio: .venv/installed-dev page
	$(BIN)/pytest $(PYTEST_FLAGS) --dist worksteal -q -m 'browser and not slow' tests/studio

test-slow: .venv/installed-dev page
	$(BIN)/pytest -n auto -q -m slow

# In an environment of its own, with each `name>=version` of pyproject.toml installed as `name==version`.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	grep -oE '"[a-z0-9-]+>=[0-9a-z.]+' pyproject.toml | sed 's/"//; s/>=/==/' > .venv-lowest/constraints.txt
	.venv-lowest/bin/python -m pip install --quiet --disable-pip-version-check \
	  --constraint .venv-lowest/constraints.txt --editable '.[dev]'
	.venv-lowest/bin/pytest -q $(PYTEST_FLAGS)

# Needs micromamba, and from Debian: apt-get install wine wine64 gcc-mingw-w64-x86-64-win32
# Wine 8 lacks functions that later versions of numpy call.
test-windows: .venv/installed-dev $(WINDOWS)/python.exe
	$(PIP) --upgrade --target $(WINDOWS)/Lib/site-packages --platform win_amd64 --python-version 3.12 \
	  --only-binary :all: . 'numpy==1.26.*'
	RULEPROOF_WINDOWS_PYTHON=$(WINDOWS)/python.exe WINEPREFIX=$(CURDIR)/.tools-windows/wine WINEDEBUG=-all \
	  WINEDLLOVERRIDES=winedbg.exe=d LC_ALL=C.UTF-8 $(BIN)/pytest -q -m slow tests/windows

$(WINDOWS)/python.exe:
	micromamba create -y -p $(WINDOWS) --platform win-64 -c conda-forge python=3.12

lint: .venv/installed-dev studio/node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/ruleproof fmt --check spec examples verifier/library
	npm --prefix studio run --silent lint

soak: .venv/installed-dev
	$(BIN)/python -m tests.soak endings 0 10000
	$(BIN)/python -m tests.soak secrets 0 10000
	$(BIN)/python -m tests.soak asking 0 10000
	$(BIN)/python -m tests.prove.soak 0 50000

mutants: .venv/installed-dev
	$(BIN)/python -m tests.mutation.run

fuzz: .venv/installed-dev
	$(PIP) --editable '.[fuzz]'
	$(BIN)/python -m tests.fuzz.run -max_total_time=600

# The peers SPIN and Rumur come from Debian: apt-get install spin rumur
bench: .venv/installed-dev page
	$(PIP) --editable '.[bench]'
	status=0; for name in run boards cards storm reference editing studio refusals deciding depth; do \
	  $(BIN)/python -m benchmarks.$$name || status=1; done; exit $$status

clean:
	rm -rf studio/node_modules verifier/studio/page .tools-node
	rm -rf .venv .venv-lowest .tools .tools-windows dist .hypothesis .mypy_cache .pytest_cache .ruff_cache .import_linter_cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ .venv/installed

studio/node_modules/installed: studio/package.json
	npm --prefix studio install --silent --ignore-scripts --no-audit --no-fund
	touch $@
