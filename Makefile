# clevercsv has no wheel for a later Python, and would need a C compiler there.
VERSION := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(VERSION) || echo python3)
BIN := .venv/bin
# Without bytecode, each of the service's processes would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint pins

run: .venv/run.installed
	$(BIN)/biogp serve

test: .venv/test.installed
	$(BIN)/pytest --numprocesses=2 --dist=worksteal

lint: .venv/test.installed .venv/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pins: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --upgrade --python-version $(VERSION) \
		--python-platform linux pyproject.toml -o requirements.txt

# uv installs in seconds what takes pip a minute.
$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("biogp needs Python 3.14 or later.")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.PRECIOUS: .venv/%.installed
.venv/%.installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python \
		--editable '.$(if $(filter-out run,$*),[$*])'
	touch $@
