PYTHON_VERSION := $(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
CHECK_VERSION := -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] != "$(PYTHON_VERSION)")'

# The tests start hundreds of processes, and each would compile every module that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint check-venv

demo: $(VENV)/installed
	$(BIN)/mtprep run recipes/quickstart.toml -o runs/quickstart

test:
	$(MAKE) --jobs 2 lint $(VENV)/installed-kenlm $(VENV)/installed-spacy-model
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Uses the first interpreter of the required version. PYTHON names one that is not on PATH.
$(BIN)/pip:
	@for python in "$(PYTHON)" python$(PYTHON_VERSION) python3 "$$(uv python find $(PYTHON_VERSION) 2>/dev/null)"; do \
		if "$$python" $(CHECK_VERSION) 2>/dev/null; then exec "$$python" -m venv $(VENV); fi; \
	done; \
	echo "Python $(PYTHON_VERSION) was not found. Install it with 'uv python install $(PYTHON_VERSION)', with 'pyenv install $(PYTHON_VERSION)' or from python.org, and run make again." >&2; \
	exit 1

check-venv: | $(BIN)/pip
	@$(BIN)/python $(CHECK_VERSION) 2>/dev/null || \
		{ echo "$(VENV) does not have Python $(PYTHON_VERSION). Delete it, and run make again." >&2; exit 1; }

$(VENV)/installed: pyproject.toml constraints.txt | check-venv
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-for-tests: pyproject.toml constraints.txt | check-venv
	$(INSTALL) --no-compile --editable ".[cluster,english,neural,parquet,test]"
	touch $@

$(VENV)/installed-kenlm: mtprep/lm/kenlm/installation.py | $(VENV)/installed-for-tests
	$(BIN)/mtprep lm install-kenlm
	touch $@

# spaCy's English model is not on PyPI. conda-forge's package of it is pure Python. If neither source
# has it, the tests that need it are skipped, and the next `make test` tries again.
$(VENV)/installed-spacy-model: | $(VENV)/installed-for-tests
	-if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --no-deps --channel conda-forge \
			--prefix "$(abspath $(VENV))/spacy-model" spacy-model-en_core_web_sm=3.8.0 && \
		find $(VENV)/spacy-model -name 'en_core_web_sm*' -prune \
			-exec cp -RL {} $(VENV)/lib/python$(PYTHON_VERSION)/site-packages \; ; \
	else \
		$(BIN)/python -m spacy download en_core_web_sm; \
	fi && touch $@
