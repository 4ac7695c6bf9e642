PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin

.PHONY: setup run test lint ptx cluster bench

setup: .venv/installed
	$(BIN)/python -m compileall -q cli core explain pages runs
	$(BIN)/whyplan compile

run: setup
	$(BIN)/whyplan app

test: setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ptx: setup
	$(BIN)/pytest --numprocesses 2 --noconftest tests/core/gpu/ptx.py

cluster: setup
	$(BIN)/pytest --noconftest tests/cluster.py

bench: setup
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: .python-version pyproject.toml requirements.txt
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
