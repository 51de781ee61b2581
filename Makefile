# Every target first installs what it needs into a local environment.
VENV ?= .venv
BIN := $(VENV)/bin
# uv finds or fetches the Python that .python-version names. Unlike pip, it can apply overrides.txt.
UV := .venv-uv/bin/uv
INSTALL := $(UV) pip install --quiet --python $(VENV) --constraints constraints.txt --overrides overrides.txt
REQUIREMENTS := pyproject.toml constraints.txt overrides.txt .python-version

.PHONY: demo test test-reviews test-library test-projects test-extras test-install test-oldest lint docs

# Python compiles the few modules that the demo imports, and is let keep them. Compiling all would double the wait.
demo: $(VENV)/.runnable
	PYTHONDONTWRITEBYTECODE= $(BIN)/spanmend demo

# In parts, which `make --jobs 2 test` runs side by side. The longest comes first.
PROJECT_TESTS := $(wildcard tests/studio/test_*project*.py)
test: test-reviews test-library test-projects

test-reviews: $(VENV)/.installed
	$(BIN)/pytest tests/studio $(addprefix --ignore ,$(PROJECT_TESTS))

test-projects: $(VENV)/.installed
	$(BIN)/pytest $(PROJECT_TESTS)

test-library: $(VENV)/.installed
	$(BIN)/pytest --ignore tests/studio

# spaCy, Stanza, Flair, Hugging Face models and Dask: a few gigabytes more.
test-extras: $(VENV)/.extras
	$(BIN)/pytest -m extras

# A freshly built wheel, in a clean environment outside the checkout.
test-install: $(VENV)/.installed
	$(BIN)/pytest -m install

# A review on the oldest Label Studio that we support, which has an environment of its own.
test-oldest: $(VENV)/.installed .venv-oldest/.installed
	$(BIN)/pytest -m oldest

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed
	$(BIN)/python -m tests.docs.command_reference > docs/commands.md

$(UV):
	python3 -m venv .venv-uv
	.venv-uv/bin/python -m pip install --quiet --constraint constraints.txt uv

# The program alone.
$(VENV)/.runnable: $(REQUIREMENTS) | $(UV)
	@echo "Installing spanmend into $(VENV)."
	$(UV) venv --quiet --clear $(VENV)
	$(INSTALL) --editable .
	@touch $@

# The program and the tools that check it. uv compiles only what it installs, so this starts from an empty environment.
$(VENV)/.installed: $(REQUIREMENTS) | $(UV)
	@echo "Installing spanmend and its test tools into $(VENV); the first time takes a minute or two."
	$(UV) venv --quiet --clear $(VENV)
	$(INSTALL) --compile-bytecode --editable '.[dev]'
	@touch $@ $(VENV)/.runnable

$(VENV)/.extras: $(VENV)/.installed
	$(INSTALL) --compile-bytecode --editable '.[spacy,stanza,flair,encoder,dask,ask]'
	@touch $@

# A server of that age runs on a Python of that age.
.venv-oldest/.installed: constraints-oldest.txt | $(UV)
	$(UV) venv --quiet --clear --python 3.11 .venv-oldest
	$(UV) pip install --quiet --python .venv-oldest --constraints $< label-studio
	@touch $@
