# Each target sets up what it needs in .venv. The machine needs Python 3.11+, a JDK and make.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := pyproject.toml hatch_build.py $(shell find java/src/bridge java/src/main -type f)

.PHONY: run test test-slow lint benchmark

run: .venv/.run
	$(BIN)/python -m weka_hnb.experiment

test: .venv/.test
	$(BIN)/pytest -n auto -m "not slow"

# Both papers, the wheel, the Explorer and the cluster. Most read the 36 sets in ../shared/uci.
test-slow: .venv/.test
	$(BIN)/pytest -m slow

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.benchmark
	$(BIN)/python -m benchmarks $(if $(DATA_DIR),--data-dir "$(DATA_DIR)")

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Installing also compiles the Java.
.venv/.run: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.test .venv/.lint .venv/.benchmark: .venv/.%: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
