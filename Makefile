PYTHON ?= python3
BIN := .venv/bin
# Where `make train` keeps the public decision records that the judge learns from.
RECORDS ?= .records

.PHONY: demo test lint train

demo: .venv/.installed
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: .venv/.installed-dev tests/node_modules
	$(BIN)/decisis models --download
	$(BIN)/pytest --numprocesses 2 --dist worksteal

# Without Node.js, the tests that need these packages skip.
tests/node_modules: tests/package.json
	@if command -v npm >/dev/null; then cd tests && npm install --silent --no-package-lock --ignore-scripts; fi

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

train: .venv/.installed-train
	$(BIN)/python -m training.fetch $(RECORDS)
	$(BIN)/python -m training.judge $(RECORDS)
	$(BIN)/python -m training.conduct
	$(BIN)/python -m training.lasting
	$(BIN)/python -m training.prompt_relevance

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
