PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/.run-ready
	$(BIN)/python -m fm_app.launcher $(ARGS)

test: .venv/.test-ready
	$(BIN)/python -m pytest -n 2 -rs $(ARGS)

lint: .venv/.test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run-ready: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/.test-ready: requirements-dev.txt .venv/.run-ready
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
