PYTHON ?= python3
BIN := .venv/bin
GAMES := gooseberry bugami collusion mismatch nogas
MACHINES ?= arm
# Each worker takes one stretch of the tests, since neighbours share what they compile.
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint suite quick thorough portability bench bench-all strength reports docs clean

demo: .venv/.base
	@for game in $(GAMES); do $(BIN)/simcards simulate $$game --deals 1M --plot demo/$$game.png || exit 1; echo; done
	@echo "The plots are in demo/."; echo
	@$(BIN)/simcards claims fun-no-strategy --plot demo/fun-no-strategy.png

test: .venv/.dev
	@$(MAKE) --no-print-directory --jobs 2 lint suite

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

suite: .venv/.dev
	$(PYTEST)

quick: .venv/.dev
	$(PYTEST) -m "not slow"

thorough: .venv/.dev
	SIMCARDS_GAMES=60 SIMCARDS_PROGRAMS=1000 SIMCARDS_EVERY_SETUP=1 $(PYTEST)

portability: .venv/.base
	$(BIN)/python benchmarks/portability.py $(MACHINES)

bench: .venv/.bench
	$(BIN)/python benchmarks/calls.py
	$(BIN)/python benchmarks/stepping.py

bench-all: bench
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/release.py
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/outsiders.py
	$(BIN)/python benchmarks/waiting.py
	$(BIN)/python benchmarks/referee.py
	$(BIN)/python benchmarks/gin.py

strength: .venv/.base
	$(BIN)/python benchmarks/trust.py
	$(BIN)/python benchmarks/strength.py
	$(BIN)/python benchmarks/blackjack.py
	$(BIN)/python benchmarks/false_findings.py

reports: .venv/.base
	$(BIN)/python reports/make.py

docs: .venv/.base
	$(BIN)/python docs/make_rules.py > docs/rules.md

clean:
	rm -rf .venv build demo .pytest_cache .mypy_cache .ruff_cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	@touch $@

# Most of the libraries' modules are never imported, so Python is left to compile those that are.
.venv/.dev .venv/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q --no-compile -e ".[$(subst .,,$(notdir $@))]"
	@touch $@
