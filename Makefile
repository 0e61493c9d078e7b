PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test lint release-database

# Start the server and its workers. Pass options as in: make run ARGS="--port 9000"
run: .venv/requirements.installed
	@$(BIN)/python -m compileall -q kueueui dispatch queues
	@exec $(BIN)/python manage.py serve $(ARGS)

test: .venv/requirements-dev.installed
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Once for each release: a database with one of everything, which the tests of every later release must open.
release-database: .venv/requirements-dev.installed
	$(BIN)/python -m tests.releases

# The test is for pip, not the folder: an environment made by uv has none.
$(BIN)/pip: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/%.installed: %.txt requirements.txt $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $< -e .
	@touch $@
