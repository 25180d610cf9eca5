# Needs Python 3.14 and a C compiler. Everything is installed into .venv, at the pinned versions.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --system-certs --python $(BIN)/python --constraint constraints.txt --editable
# Every job is a new process, which would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: .venv/.installed
	$(BIN)/python -m snakemake --cores all --quiet rules host reason
	$(BIN)/python -m wildact.demo.arena results/mice
	$(BIN)/python -m wildact train results/mice/rendered_mice.csv \
		--annotations results/mice/scoring.boris --out results/recordings
	@echo "Clips:     $(CURDIR)/results/report.html"
	@echo "Ethograms: $(CURDIR)/results/recordings/report.html"

# Idle threads would spin, and take the cores from the other test processes.
test: export OMP_WAIT_POLICY = passive
test: export OPENBLAS_THREAD_TIMEOUT = 4
test: .venv/.installed-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist loadgroup $(TESTS)

lint: .venv/.installed-lint
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-logo --no-cache
	$(BIN)/python -m snakefmt --check Snakefile rules
	$(BIN)/python -m snakemake --lint

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(INSTALL) .
	touch $@

.venv/.installed-%: .venv/.installed
	$(INSTALL) ".[$*]"
	touch $@
