PYTHON ?= python3
CORES ?= all
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run test lint bench calibration

run: $(VENV)/installed
	$(BIN)/snakemake --cores $(CORES) $(if $(CONFIG),--configfile "$(CONFIG)")

test: $(VENV)/installed
	$(BIN)/pytest --numprocesses auto --dist loadgroup

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: $(VENV)/installed
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks

calibration: $(VENV)/installed
	$(BIN)/snakemake --cores $(CORES) calibration

$(VENV)/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable ".[dev]"
	touch $@
