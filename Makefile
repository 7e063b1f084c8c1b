PYTHON ?= python3
VENV ?= .venv
LOWEST := .venv-lowest
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := $(VENV)/$(SCRIPTS)
LOWEST_PYTHON := $(LOWEST)/$(SCRIPTS)/python

ORIGINAL := $(BIN)/python experiments/original
PYTEST := pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# The user's values reach the scripts through the environment, so that neither make nor the shell reads them.
unexport depth wFile generations recipe
export MAKE_depth := $(value depth)
export MAKE_wFile := $(value wFile)
export MAKE_generations := $(value generations)
export MAKE_recipe := $(value recipe)
flags = $(foreach name,$1,$(if $(MAKE_$(name)),--$(name)="$$MAKE_$(name)"))

.PHONY: setup run front_run run_ai evolve clean remove_all_generations test test-release test-lowest ai_test benchmark

setup: $(VENV)/installed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Snowball needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-for-tests: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[test]'
	@touch $@ $(VENV)/installed

# uv takes seconds where pip takes minutes.
$(VENV)/installed-for-ci: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/python -m uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	@touch $@ $(VENV)/installed $(VENV)/installed-for-tests

run front_run run_ai: setup
	@$(ORIGINAL)/$@.py $(call flags,wFile depth)

evolve: setup
	@$(ORIGINAL)/$@.py $(call flags,wFile depth generations) $(if $(MAKE_recipe),-- "$$MAKE_recipe")

clean remove_all_generations: setup
	@$(ORIGINAL)/$@.py

ai_test: test

test: $(VENV)/installed-for-tests
	$(BIN)/python -m $(PYTEST)

# Every test, and also those in Firefox, for other CPUs and of the notebooks.
test-release: $(VENV)/installed-for-tests
	$(BIN)/python -m $(PYTEST) --release

# Made afresh, as uv keeps any installed version that fits. The oldest releases have wheels for Python 3.11.
$(LOWEST)/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST_PYTHON) -m pip install --quiet --disable-pip-version-check uv
	$(LOWEST_PYTHON) -m uv pip install --quiet --python $(LOWEST_PYTHON) --resolution lowest-direct --editable '.[test]'
	@touch $@

test-lowest: $(LOWEST)/installed
	$(LOWEST_PYTHON) -m $(PYTEST)

benchmark: setup
	$(BIN)/python -m benchmarks
