PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-install

install: .venv/installed

# --no-deps gets past AllenNLP's stale pins; the two files list everything that is needed.
.venv/installed: requirements/dev.txt requirements/allennlp.txt setup.py clar_allennlp.pth
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or later: make PYTHON=python3.11. For 3.10, see docs/install.md.")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements/dev.txt -r requirements/allennlp.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: install
	$(BIN)/allennlp train training_configs/en_de_clar.jsonnet --include-package clar_allennlp \
		--serialization-dir runs/demo --force
	echo "Die Lehrerin gab dem Kind ein Buch." | \
		$(BIN)/clar label runs/demo/model.tar.gz --language de

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2

# Installs a wheel into a new environment of $(PYTHON), then trains and labels there.
test-install:
	tests/install/check.sh $(PYTHON)
