# Each target sets up what it needs in .venv. The machine needs Python 3.11+, a JDK and make.
PYTHON ?= python3
BIN := .venv/bin
# A file stays with one worker, so that no two compile the same kernel or run the same study.
PYTEST := $(BIN)/pytest -n auto --dist loadfile
SLOW ?= slow
SOURCES := pyproject.toml hatch_build.py $(shell find java/src/bridge java/src/main -type f)

# Modules are compiled when first imported, as most never are, so their bytecode must be kept.
unexport PYTHONDONTWRITEBYTECODE

# uv is quicker, where it is present.
ifeq ($(shell uv --version 2>/dev/null),)
VENV := $(PYTHON) -m venv
INSTALL := $(BIN)/python -m pip install --quiet --no-compile
else
VENV := uv venv --quiet --seed --python $(PYTHON)
INSTALL := uv pip install --quiet --python $(BIN)/python --reinstall-package weka_hnb
endif

.PHONY: run test test-slow lint docs benchmark

run: .venv/.run
	$(BIN)/python -m weka_hnb.experiment

# The workers fill the cores, so only the tests that ask for threads or jobs get more than one.
test: .venv/.test
	NUMBA_NUM_THREADS=1 OMP_NUM_THREADS=1 $(PYTEST) -m "not slow"

# Both papers, the peers, long simulations, the wheel, the Explorer and the cluster. Many read ../shared.
test-slow: .venv/.test .venv/.peers
	$(PYTEST) -m "$(SLOW)"

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.docs
	$(BIN)/mkdocs build --strict

benchmark: .venv/.benchmark
	$(BIN)/python -m benchmarks $(if $(DATA_DIR),--data-dir "$(DATA_DIR)")

$(BIN)/python:
	$(VENV) .venv

# Installing also compiles the Java.
.venv/.run: $(SOURCES) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(addprefix .venv/.,test peers lint docs benchmark): .venv/.%: $(SOURCES) | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	touch $@
