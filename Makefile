PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run serve install stan test lint lock

# The first Stan compile takes minutes, so the app starts beside it. A Stan fit waits for its end.
run: .venv/kernels-compiled
	@echo "Setting up the Stan engine in the background. Everything else works meanwhile."
	@$(MAKE) --no-print-directory --jobs 2 stan serve

serve:
	@exec $(BIN)/fcweb serve --port $(PORT)

install: stan

# Without CmdStan everything but the Stan engine works, and the failed step says how to add it.
stan: .venv/kernels-compiled
	@nice $(BIN)/python -m forcedchoice.stan || true

test: install
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	FCWEB_DATA=.venv/lint-data $(BIN)/mypy
	$(BIN)/lint-imports

# Keeps the pinned versions where it can. Delete requirements.txt first to move to the newest.
lock: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --system-certs \
		--no-header --no-annotate --quiet --output-file requirements.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("fcweb needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --requirement requirements.txt
	$(BIN)/pip install --disable-pip-version-check --quiet --no-deps --editable .
	@touch $@

# numba notices a change to a kernel's own file, but not to the kernels or constants that it uses.
.venv/kernels-compiled: .venv/installed fcweb/warm_up.py $(shell find forcedchoice -name '*.py')
	find forcedchoice -name '*.nb[ci]' -delete
	$(BIN)/python -m fcweb.warm_up
	@touch $@
