VERSION := $(shell cat .python-version)
# The interpreter that .python-version names, else python3. A version manager's shim can exist and
# not run, so each is tried; from outside this directory, since pyenv obeys .python-version too.
PYTHON ?= $(shell (python$(VERSION) -c '$(WHERE)' || (cd / && python3 -c '$(WHERE)')) 2> /dev/null)
WHERE := import sys; print(sys.executable)
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
WITH_TORCH := build/torch/bin

ifneq ($(wildcard ../shared/corpora),)
export LEXCHOICE_MIRROR ?= $(CURDIR)/../shared/corpora
endif
export PYTHONUTF8 := 1

OPTIONS = $(if $(CORPORA),--corpora "$(CORPORA)") $(if $(CONFIG),--config "$(CONFIG)") \
	$(if $(JOBS),--jobs "$(JOBS)") $(if $(SCHEDULER),--scheduler "$(SCHEDULER)") \
	$(if $(NOTEBOOKS),--notebooks "$(NOTEBOOKS)")

.PHONY: help tables replication report quick spanish models site lab test test-torch lint verify bench \
	check-tex check-install check-portable lock

help: ## Show this list
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "  make %-15s %s\n", $$1, $$2}'
	@echo "Options: CORPORA=packaged CONFIG=study.toml NOTEBOOKS=directory JOBS=1 SCHEDULER=address REPORT=directory"

tables: $(READY) ## Rebuild the tables, figures and PDF from saved results, into build/tables/
	@$(BIN)/lexchoice tables --out build/tables $(if $(REPORT),--report "$(REPORT)")

replication: CONFIG ?= studies/replication.toml
replication: $(READY) ## Rerun the two papers (notebooks 01 to 07), into build/replication/
	@$(BIN)/lexchoice report --out build/replication $(OPTIONS)

report: $(READY) ## Run every notebook; write tables, figures and report.pdf to reports/
	@$(BIN)/lexchoice report --out reports $(OPTIONS)

quick: $(READY) ## The same on a small sample, into build/quick/; runs each `results` cell twice
	@LEXCHOICE_RERUN=1 $(BIN)/lexchoice report --quick --out build/quick $(OPTIONS)

spanish: $(READY) ## Rerun the Spanish study into build/spanish/, and keep its predictions for the paper
	@$(BIN)/lexchoice report --config studies/spanish.toml --out build/spanish
	cp build/spanish/predictions/cognates_best.parquet src/lexchoice/models/french/spanish_results/

models: $(READY) ## Train the shipped models, and print the searches behind their settings
	@$(BIN)/python -c "from lexchoice.models import loading; loading.train_shipped_models()"
	$(BIN)/python scripts/search_french_settings.py
	$(BIN)/python scripts/search_chinese_settings.py

site: $(READY) ## Build the findings, the notebooks and the manual into build/site/
	@$(BIN)/python scripts/build_site.py "$(or $(REPORT),reports)" build/site

lab: $(READY) ## Open the notebooks in JupyterLab
	@PATH="$$PWD/$(BIN):$$PATH" JUPYTER_PREFER_ENV_PATH=1 JUPYTER_CONFIG_PATH="$$PWD/scripts/jupyter" \
		$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks/README.md $(LAB_OPTIONS)

test: $(READY) ## Run the tests; they need no corpus
	$(BIN)/pytest -q

test-torch: $(WITH_TORCH)/.installed ## Test what needs the extra `torch`, in an environment of its own
	$(WITH_TORCH)/python -c "import torch, transformers"
	$(WITH_TORCH)/pytest -q tests/neural/test_with_torch.py

lint: $(READY) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: $(READY) ## Recompute everything from raw data and compare with reports/
	@$(BIN)/lexchoice verify --out reports $(OPTIONS)

bench: $(WITH_TORCH)/.installed ## Time us beside the peers; some tasks need Java, WEKA and LIBSVM
	$(WITH_TORCH)/python -m benchmarks.run $(TASKS)

check-tex: $(READY) ## Compile every table in a two-column paper; needs XeLaTeX
	$(BIN)/python scripts/check_tex.py "$(or $(REPORT),reports)"

check-install: $(READY) ## Install from a wheel and from git, and run each elsewhere
	scripts/check_install.sh

check-portable: $(READY) ## Check that the tables without a network are the same on another processor
	$(BIN)/python scripts/check_portable.py

lock: ## Write requirements.lock anew from pyproject.toml
	"$(PYTHON)" -m venv --clear build/lock
	build/lock/bin/pip install --quiet --no-compile ".[dev,torch]"
	build/lock/bin/pip freeze --exclude lexchoice | sed 's/+cpu$$//' > requirements.lock

# $(call install,directory,extras)
define install
@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < tuple(map(int, "$(VERSION)".split("."))))' \
	|| { echo "Python $(VERSION) or newer is needed; name it with PYTHON="; exit 1; }
@grep -qs "^version = $$("$(PYTHON)" -V | cut -c8-)$$" $(1)/pyvenv.cfg || "$(PYTHON)" -m venv --clear $(1)
$(1)/bin/python -m pip install --constraint requirements.lock --editable ".[$(2)]"
@touch $@
endef
COMMA := ,

$(READY): pyproject.toml requirements.lock .python-version
	$(call install,$(VENV),dev)

$(WITH_TORCH)/.installed: pyproject.toml requirements.lock .python-version
	$(call install,build/torch,dev$(COMMA)torch)
