# Every target first installs what it needs into a local environment.
PYTHON ?= $(firstword $(foreach name,python3.11 python3.12 python3.13,$(shell $(name) -c "print('$(name)')" 2>/dev/null)) python3)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-extras test-install test-oldest lint docs

demo: $(VENV)/.installed
	$(BIN)/spanmend demo

test: $(VENV)/.installed
	$(BIN)/pytest

# spaCy, Stanza, Flair, the encoder and Dask: a few gigabytes more.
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

$(VENV)/.installed: pyproject.toml constraints.txt
	@echo "Installing into $(VENV); the first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable '.[dev]'
	@touch $@

$(VENV)/.extras: $(VENV)/.installed
	$(INSTALL) --editable '.[spacy,stanza,flair,encoder,dask]'
	@touch $@

# uv installs these in seconds, where pip takes minutes.
.venv-oldest/.installed: constraints-oldest.txt
	$(PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet --constraint $< uv
	.venv-oldest/bin/uv pip install --quiet --python .venv-oldest --constraint $< label-studio
	@touch $@
