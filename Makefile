# Needs Python 3.11 or later. To choose which: make run PYTHON=python3.12
PYTHON ?= $(firstword $(foreach name,python3 python python3.14 python3.13 python3.12 python3.11,\
	$(shell $(name) -c "import sys; sys.version_info >= (3, 11) and print('$(name)')" 2>/dev/null)))
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SOURCES := core dashboard data_samples pages

.PHONY: run test lint bench requirements

run: .venv/.installed
	$(BIN)/markerscope $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.installed-dev build/typing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy -p markerscope
	PYTHONPATH=build/typing $(BIN)/lint-imports --no-cache

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Keeps the pins that still fit pyproject.toml. ARGS=--upgrade moves them all.
requirements: .venv/.installed-dev
	mkdir -p build
	grep -v '^-e' requirements.txt > build/pins.txt
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --output-file build/pins.txt $(ARGS)
	echo "-e ." | cat build/pins.txt - > requirements.txt

.venv/pyvenv.cfg:
	$(or $(PYTHON),$(error Python 3.11 or later was not found. Install it, or name it with PYTHON=)) -m venv .venv

.venv/.installed: requirements.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -r requirements.txt
	@echo "Compiling the solver. This happens once."
	$(BIN)/python -c "from markerscope.core.discovery.compiled import warm_up; warm_up()"
	touch $@

.venv/.installed-dev: pyproject.toml .venv/.installed
	$(BIN)/python -m pip install -e ".[dev]"
	touch $@

# mypy, import-linter and editors look for the four folders under one package.
build/typing:
	mkdir -p $@/markerscope
	$(foreach folder,$(SOURCES),ln -s ../../../$(folder) $@/markerscope/ &&) true
