# Needs only Python 3.11 or later. Without uv on the PATH, a private copy goes into .uv/.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.uv/bin/uv)
RUN := $(UV) run --locked

.PHONY: run test test-quick lint check-release install

run: | $(UV)
	$(RUN) vpoker run $(ARGS)
	@echo 'To put vpoker on your PATH: source .venv/bin/activate' >&2

test: | $(UV)
	$(RUN) pytest -n 2 $(ARGS)

test-quick: | $(UV)
	$(RUN) pytest -n 2 -m "not slow" $(ARGS)

lint: | $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

# Installs the last commit as a user would, from a wheel and from git, and runs the main job.
check-release: | $(UV)
	UV=$(abspath $(UV)) .ci/check-release

install: | $(UV)
	$(UV) sync --locked

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv
