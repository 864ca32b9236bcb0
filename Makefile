VERSION := $(file < .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test check score score-small lock

demo: .venv/runtime.done
	$(BIN)/ferrypilot demo

test: .venv/tests.done
	$(BIN)/pytest --numprocesses 4 --dist worksteal

check: .venv/tests.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

score: .venv/runtime.done
	$(BIN)/ferrypilot evaluate headline

# Fails on a lost case.
score-small: .venv/runtime.done
	$(BIN)/ferrypilot evaluate headline --cases 19 --strict

# Needs uv.
lock:
	uv pip compile --quiet --upgrade --universal --all-extras --python-version $(VERSION) --no-header \
		--no-annotate pyproject.toml --output-file requirements.lock

$(BIN)/python:
	@command -v $(PYTHON) >/dev/null || { echo "Needs Python $(VERSION): make PYTHON=/path/to/it"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/runtime.done: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/tests.done: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) ".[shore,dev]"
	touch $@ .venv/runtime.done
