PYTHON ?= python3
BIN := .venv/bin

.PHONY: run notebooks test lint

run: .venv/.run-ready
	$(BIN)/python -m fm_app.launcher $(ARGS)

notebooks: .venv/.notebooks-ready
	PYTHONPATH="$(CURDIR)" $(BIN)/python -m jupyterlab notebooks $(ARGS)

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

.venv/.notebooks-ready: requirements-notebooks.txt .venv/.run-ready
	$(BIN)/python -m pip install -r requirements-notebooks.txt
	touch $@

.venv/.test-ready: requirements-dev.txt .venv/.run-ready
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
