PYTHON ?= python3
CORES ?= all
CONFIG ?= config/config.yaml
VENV := .venv
EXTRAS := dev
BIN := $(VENV)/bin

.PHONY: run test test-slurm lint docs bench calibration

run: $(VENV)/installed
	@$(BIN)/voxdecode run --cores $(CORES) --configfile "$(CONFIG)"

test: $(VENV)/installed
	$(BIN)/pytest --numprocesses auto --dist loadgroup

# The Slurm plugin calls scontrol at every Snakemake start, so it gets an environment of its own.
test-slurm:
	$(MAKE) .venv-slurm/installed VENV=.venv-slurm EXTRAS=dev,slurm
	tests/slurm/with-one-node.sh .venv-slurm/bin/pytest -m slow tests/slurm

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

docs: $(VENV)/installed
	$(BIN)/zensical build --strict

bench: $(VENV)/installed
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks

calibration: $(VENV)/installed
	$(BIN)/voxdecode run calibration --cores $(CORES)

$(VENV)/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable ".[$(EXTRAS)]"
	touch $@
