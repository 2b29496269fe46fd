PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: fuzz test lint

fuzz: $(VENV)/.installed
	@echo "Fuzzing the built-in engine with its fixes reverted, so that there are bugs to find."
	$(BIN)/zerostep fuzz --revert all --time 30s --out zerostep-out/demo

# The tests start zerostep thousands of times. Under PYTHONDONTWRITEBYTECODE, each start would compile the source.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q fuzzer corpus reducers reports
	$(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A change to .python-version replaces the environment, since its packages are built for one interpreter.
$(VENV)/.created: .python-version
	@command -v $(PYTHON) >/dev/null || \
	  { echo "$(PYTHON) is not on PATH. Install it, or name Python 3.14 or later: make PYTHON=python3.15" >&2; exit 1; }
	$(PYTHON) -m venv --clear $(VENV)
	@touch $@

$(VENV)/.installed: pyproject.toml $(VENV)/.created
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml $(VENV)/.created
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
