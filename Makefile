# Needs only Python 3.11+ and make. Pass options with ARGS, as in: make run ARGS="--data live"
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt

export UV_SYSTEM_CERTS = 1

.PHONY: run install test test-all lint bench constraints

run: install
	$(BIN)/forecast run $(ARGS)

install: .venv/.installed
	@$(BIN)/python -m forecast_platform.pooling.toolchain

test: install .venv/.test
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow" $(ARGS)

test-all: test .venv/.scale
	$(BIN)/pytest -m slow $(ARGS)

lint: .venv/.lint .venv/.bench
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install .venv/.bench .venv/.test
	$(BIN)/python -m benchmarks $(ARGS)

constraints: .venv/.installed
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--output-file constraints.txt pyproject.toml

.venv/.installed: pyproject.toml constraints.txt
	@echo "Installing the Python packages into .venv"
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet uv
	@$(INSTALL) --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.bench .venv/.scale: .venv/.%: .venv/.installed
	@$(INSTALL) --editable ".[$*]"
	@touch $@
