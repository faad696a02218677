export PATH := $(CURDIR)/.venv/bin:$(PATH)

ENGINE ?= podman
PYTHON_VERSION := $(shell cat .python-version)
VERSION := $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' python/asmaudit/__init__.py)
COMPILE := .venv/bin/uv pip compile -q --no-header --no-annotate --universal --python-version $(PYTHON_VERSION)
BUILD = $(ENGINE) build $(BUILD_OPTIONS) -f containers/Containerfile

.PHONY: demo test test-slow setup lock image cuda-image

demo: setup
	env nextflow run . -profile test --outdir demo-results -resume
	@echo "The report is $(CURDIR)/demo-results/multiqc/multiqc_report.html"

test:
	scripts/setup.sh test
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/pytest --numprocesses 2 --dist loadfile -m 'not slow'

test-slow:
	scripts/setup.sh test
	.venv/bin/pytest --numprocesses 2 -m slow

setup:
	scripts/setup.sh demo

include benchmarks/tables.mk

# PyTorch and what only it needs are locked apart, so that set-up can keep a build that is already there.
lock:
	$(COMPILE) --excludes requirements/torch.in pyproject.toml -o requirements/lock.txt
	$(COMPILE) --group dev -c requirements/lock.txt | grep -vxFf requirements/lock.txt >requirements/dev.txt
	$(COMPILE) -c requirements/lock.txt requirements/torch.in -o requirements/torch.txt
	$(COMPILE) --extra tensorflow --excludes requirements/torch.in -c requirements/lock.txt pyproject.toml \
		| grep -vxFf requirements/lock.txt >requirements/tensorflow.txt

image:
	$(BUILD) -t localhost/asmaudit:$(VERSION) .

cuda-image:
	$(BUILD) --build-arg PYTORCH=pytorch-gpu -t localhost/asmaudit:$(VERSION)-cuda .
