PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH)

# Programs that some tests run for real. Those tests are skipped where a program is missing, except in CI.
PROGRAMS := kubernetes-server kubernetes-client etcd kustomize buf grpcurl

EXTRAS := triton train spacy tables ray spark tracing plot
FLOORS := .tools/floors
UV := .tools/uv/bin/uv
comma := ,

.PHONY: demo test lint protos triton images floors benchmark

demo: $(VENV)/.runtime
	$(BIN)/python scripts/demo.py

test: $(VENV)/.everything .tools/bin
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

protos:
	$(PYTHON) protos/generate.py

triton: $(VENV)/.triton
	$(BIN)/python scripts/run_triton.py $(ARGS)

images:
	$(PYTHON) scripts/images.py $(ARGS)

# The tests, with every direct dependency at its floor and nothing that the package needs newer than a year.
floors: .tools/uv
	$(UV) venv --clear --python $(PYTHON) --seed $(FLOORS)
	$(UV) pip compile --quiet --python $(FLOORS) --resolution lowest-direct --exclude-newer "365 days" \
		$(EXTRAS:%=--extra %) --output-file $(FLOORS)/floors.txt pyproject.toml
	$(UV) pip install --python $(FLOORS) --requirements $(FLOORS)/floors.txt --editable ".[test]"
	PATH=$(abspath $(FLOORS))/bin:$$PATH NUMBA_CACHE_DIR=$(abspath $(FLOORS))/numba $(FLOORS)/bin/pytest $(ARGS)

benchmark: $(VENV)/.everything .tools/spacy
	$(BIN)/python benchmarks/speed.py $(DATA) --spacy-python .tools/spacy/bin/python $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

$(VENV)/.triton: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[triton]"
	touch $@

$(VENV)/.everything: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[$(subst $() ,$(comma),$(EXTRAS)),dev]"
	touch $@

.tools/bin:
	@if command -v micromamba > /dev/null; then \
		micromamba create --yes --quiet --prefix $(abspath .tools/conda) --channel conda-forge $(PROGRAMS) && ln -s conda/bin $@; \
	else \
		echo "Without micromamba, tests that need these are skipped unless they are on PATH: $(PROGRAMS)"; \
	fi

.tools/uv:
	$(PYTHON) -m venv $@ && $@/bin/pip install --quiet "uv>=0.10" || { rm -rf $@; false; }

.tools/spacy:
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge python=3.11 click spacy-model-ko_core_news_lg
