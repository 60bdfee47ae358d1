PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/groupfinder

test: .venv/installed-dev
	$(BIN)/pytest $(PYTEST_OPTIONS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two variables, where set, hold NumPy and its peers to slow code.
benchmark: .venv/installed-dev
	$(BIN)/python -m pip install --quiet --group peers
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --group dev
	touch $@
