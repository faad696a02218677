# `make benchmark`. Each table is a file that appears only when it is whole, so a rerun goes on where one stopped.
WORK ?= benchmark-results
THREADS ?= 1
# The newest that ResMiCo has a wheel for.
PEER_PYTHON ?= 3.10
DATASET ?= $(WORK)/dataset

SPEED := routes commands bins
ACCURACY := long-reads bin-accuracy score-accuracy contig-accuracy
TABLES ?= $(SPEED) $(if $(GENOMES),$(ACCURACY))

PEERS := $(WORK)/peers
SIMULATE = asmaudit simulate $(CORPUS) --dataset $(DATASET) --threads $(THREADS)
CORPUS = --genomes $(GENOMES) --genome-dir $(GENOME_DIR)
FIGURES = --outdir $(basename $@) --threads $(THREADS) >$@.partial
FINISH = mv $@.partial $@

.PHONY: benchmark

benchmark:
	scripts/setup.sh benchmark
	$(MAKE) $(TABLES:%=$(WORK)/%.txt)
	@tail -n +1 $(TABLES:%=$(WORK)/%.txt)
	$(if $(GENOMES),,@echo "The accuracy tables need GENOMES=MANIFEST GENOME_DIR=FOLDER: see docs/benchmarks.md")

$(PEERS)/bin/resmico:
	env uv venv -q --allow-existing --python $(PEER_PYTHON) $(PEERS)
	env uv pip install -q --python $(PEERS) -r requirements/peers.txt
	env uv pip install -q --python $(PEERS) --no-deps --only-binary :all: resmico==1.2.2

$(WORK)/demo:
	bin/unpack_demo.py assets/demo/community.tar.xz $@

$(WORK)/routes.txt: | $(WORK)/demo $(PEERS)/bin/resmico
	benchmarks/routes.py $(WORK)/demo $(PEERS)/bin/resmico $(basename $@) >$@.partial
	$(FINISH)

$(WORK)/commands.txt: | $(WORK)/demo
	benchmarks/scale.py commands $(WORK)/scale >$@.partial
	$(FINISH)

$(WORK)/bins.txt: | $(WORK)/demo
	benchmarks/scale.py bins $(WORK)/demo/truth/V_cholerae_O395.fa $(WORK)/scale >$@.partial
	$(FINISH)

$(WORK)/long-reads.txt:
	$(SIMULATE) --split validation --design long --count 6
	$(SIMULATE) --split test --design long --count 15
	asmaudit evaluate long-reads --dataset $(DATASET) $(FIGURES)
	benchmarks/long_reads.py peers $(DATASET) >>$@.partial
	$(FINISH)

$(WORK)/bin-accuracy.txt: | $(PEERS)/bin/resmico
	asmaudit evaluate bins $(CORPUS) $(FIGURES)
	benchmarks/bin_peers.py micomplete $(GENOMES) $(GENOME_DIR) $(PEERS)/bin/miComplete >>$@.partial
	$(FINISH)

$(WORK)/contig-accuracy.txt:
	benchmarks/contig_benchmark.py $(GENOMES) $(GENOME_DIR) $(DATASET) --threads $(THREADS) >$@.partial
	$(FINISH)

# The frozen communities are among its samples.
$(WORK)/score-accuracy.txt: | $(WORK)/contig-accuracy.txt
	for design in planted rivals mixed-rivals; do $(SIMULATE) --split test --design $$design --count 7 || exit; done
	asmaudit evaluate score --dataset $(DATASET) $(FIGURES)
	$(FINISH)
