PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test lint setup pins

run: setup
	@exec $(BIN)/python manage.py serve --demo --port $(PORT)

# One thread each: the tests run many processes at once, and idle numeric threads spin.
test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compiled here, in case Python is set not to keep bytecode: the site starts many processes.
setup: .venv/.installed
	@$(BIN)/python -m compileall -q apps reviewplatform benchmarks

.venv/.installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "reviewplatform needs Python 3.11 or newer")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps -r requirements.txt
	@touch $@

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate -q -o requirements.txt
