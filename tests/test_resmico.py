import json

import h5py
import numpy as np
import pysam
import pytest
import torch

from asmaudit.audit import audit_contigs
from asmaudit.contigs.choice import keras_file
from asmaudit.contigs.resmico.features import ALL_FEATURES, SCALING, thin
from asmaudit.contigs.resmico.model import load_resmico
from asmaudit.contigs.resmico.predict import chunk_ranges, embed_chunks
from asmaudit.errors import AuditError
from asmaudit.evidence.sample import open_sample
from asmaudit.inputs.fasta import write_fasta
from asmaudit.interpret import embed_contigs, explain_model
from asmaudit.mapping import map_reads
from asmaudit.tables import read_table
from helpers import asmaudit, run


def keras_trunk_and_head(keras):
    """The published graph, layer by layer from the file's own description, which Keras 3 cannot load whole."""
    with h5py.File(keras_file("resmico")) as file:
        tensors, made = {}, {}
        for layer in json.loads(file.attrs["model_config"])["config"]["layers"]:
            name, config = layer["name"], layer["config"]
            if layer["class_name"] == "InputLayer":
                tensors[name] = keras.Input((None, 14))
                continue
            config |= {"axis": -1} if "axis" in config else {}
            config.pop("batch_input_shape", None)
            inputs = [tensors[node[0]] for node in layer["inbound_nodes"][0]]
            made[name] = getattr(keras.layers, layer["class_name"]).from_config(config)
            tensors[name] = made[name](inputs if len(inputs) > 1 else inputs[0])
            stored = file["model_weights"][name]
            made[name].set_weights([stored[weight][:] for weight in stored.attrs["weight_names"]])
    return keras.Model(tensors["input"], tensors[name])


@pytest.mark.parametrize("length", [1000, 1003, 2501])
def test_the_port_gives_kerass_scores(small, tmp_path, length):
    keras = pytest.importorskip("keras", reason="needs the tensorflow extra")
    model = load_resmico("resmico")
    with open_sample(small.fasta, [small.bam], tmp_path, 1) as sample:
        chunks = [thin(sample, 0).features(start, start + length, model.features) for start in (2000, 14_300)]
    theirs = keras_trunk_and_head(keras)(np.array(chunks)).numpy()[:, 0]
    with torch.inference_mode():
        ours = model.network.head(embed_chunks(model.network, chunks)).sigmoid()[:, 0]
        padded = torch.nn.functional.pad(torch.tensor(np.array(chunks)), (0, 0, 0, 77))
        as_trained = model.network(padded, torch.tensor([length] * 2)).sigmoid()
    assert theirs[0] < 0.5 < theirs[1]
    assert list(ours) == pytest.approx(theirs, abs=1e-4)
    assert list(as_trained) == pytest.approx(theirs, abs=1e-4)


def features_by_pysam(column, base):
    everyone = [(entry.alignment, entry.query_position) for entry in column.pileups]
    good = [read.query_sequence[at] for read, at in everyone if at is not None and read.query_qualities[at] >= 13]
    matching = [read for read, at in everyone if at is not None and read.query_sequence[at] == base]
    paired = [read for read, _ in everyone if read.mate_is_mapped]
    counts = {f"num_query_{letter}": good.count(letter) for letter in "ACGT"} | {
        "num_SNPs": len(good) - good.count(base),
        "num_proper_Match": sum(read.is_proper_pair for read in matching),
        "num_orphans_Match": sum(read.mate_is_unmapped for read in matching),
        "num_discordant": sum(not read.is_proper_pair for read in paired),
        "num_proper_SNP": sum(read.is_proper_pair and read not in matching for read in paired),
    }
    raw = {"coverage": len(everyone)}
    measures = [(abs(read.template_length), read.mapping_quality, read.get_tag("AS")) for read in matching]
    for name, values in zip(["insert_size", "mapq", "al_score"], zip(*measures, strict=True), strict=False):
        raw |= {
            f"min_{name}_Match": min(values),
            f"mean_{name}_Match": np.mean(values),
            f"max_{name}_Match": max(values),
        }
        raw |= {f"stdev_{name}_Match": np.std(values, ddof=1)} if len(values) > 1 else {}
    scaled = {name: (value - SCALING[name][0]) / SCALING[name][1] for name, value in raw.items()}
    scaled |= {name: 10_000 * count // len(everyone) / 10_000 for name, count in counts.items()}
    return [scaled.get(name, 0) for name in ALL_FEATURES[:-1]] + [base == letter for letter in "ACGT"]


def test_features_follow_their_definitions(small, tmp_path):
    run("samtools", "view", "-b", "-s", "0.4", "--write-index", "-o", tmp_path / "thin.bam", small.bam)
    start, end = 14_500, 15_500
    with open_sample(small.fasta, [tmp_path / "thin.bam"], tmp_path, 1) as sample:
        ours = thin(sample, 0).features(start, end, ALL_FEATURES)
    options = {"stepper": "nofilter", "min_base_quality": 0, "ignore_overlaps": False, "truncate": True}
    with pysam.AlignmentFile(tmp_path / "thin.bam") as bam:
        theirs = {
            column.reference_pos - start: features_by_pysam(column, small.contigs["chimera"][column.reference_pos])
            for column in bam.pileup("chimera", start, end, **options)
        }
    assert len(theirs) > 900
    np.testing.assert_allclose(ours[list(theirs)], list(theirs.values()), atol=1e-5)


def test_deep_contigs_are_thinned_to_20(small, tmp_path):
    with open_sample(small.fasta, [small.bam], tmp_path, 1) as sample:
        contig = thin(sample, list(small.contigs).index("right"))
        scaled = contig.features(0, contig.length, ["coverage"])
    assert contig.depth > 24
    assert 19.9 < scaled.mean() * SCALING["coverage"][1] + SCALING["coverage"][0] < 20


@pytest.mark.parametrize(
    ("length", "chunks"),
    [
        (1000, [(0, 1000)]),
        (20_000, [(0, 20_000)]),
        (20_001, [(0, 20_000), (15_001, 20_001)]),
        (39_500, [(0, 20_000), (19_500, 39_500)]),
        (45_000, [(0, 20_000), (19_500, 39_500), (39_000, 45_000)]),
    ],
)
def test_chunks_are_resmicos(length, chunks):
    assert chunk_ranges(length) == chunks


def test_scores_depend_on_neither_threads_nor_order_nor_the_weights_name(small, tmp_path):
    asmaudit("contigs", small.fasta, small.bam, "--model", "resmico", "--threads", 2, "--outdir", tmp_path)
    table = read_table(tmp_path / "contigs.tsv").set_index("contig")
    assert table["probability"].idxmax() == "chimera"
    assert table.loc[["short", "unread"], "probability"].isna().all()
    write_fasta(reversed(small.contigs.items()), tmp_path / "r.fa")
    other = audit_contigs(tmp_path / "r.fa", small.bam, tmp_path, model=keras_file("resmico"))
    assert other.set_index("contig")["probability"][::-1].equals(table["probability"])


@pytest.mark.parametrize(
    ("mapper", "mates", "reason"),
    [
        ("minimap2", 2, "not mapped by Bowtie2"),
        ("bowtie2-local", 2, "end to end"),
        ("bowtie2", 1, "inserts of 178-372"),
    ],
)
def test_alignments_outside_its_domain_are_refused(small, tmp_path, mapper, mates, reason):
    map_reads(small.fasta, small.reads[:mates], tmp_path / "a.bam", mapper, 2)
    with pytest.raises(AuditError, match=reason):
        audit_contigs(small.fasta, tmp_path / "a.bam", tmp_path, model="resmico")


def test_a_file_that_is_not_its_weights_is_refused(small, tmp_path):
    with pytest.raises(AuditError, match="is not a Keras file"):
        audit_contigs(small.fasta, small.bam, tmp_path, model=small.fasta)


def test_explain_ranks_its_fourteen_features(small, tmp_path):
    table = explain_model(small.fasta, small.bam, tmp_path, model="resmico", windows=4)
    assert len(table) == 14
    assert table["importance"].iloc[0] > table["importance"].iloc[-1] > 0


@pytest.mark.slow
def test_embed_places_each_judged_contig(small, tmp_path):
    right = small.contigs["right"]
    write_fasta(
        [*((f"c{at}", right[at : at + 2000]) for at in range(0, 20_000, 2000)), ("s", "ACGT")], tmp_path / "a.fa"
    )
    map_reads(tmp_path / "a.fa", small.reads, tmp_path / "a.bam", "bowtie2", 2)
    table = embed_contigs(tmp_path / "a.fa", tmp_path / "a.bam", tmp_path)
    assert list(table[["umap_1", "umap_2", "embedding_128"]].notna().all(axis=1)) == [True] * 10 + [False]
    assert (tmp_path / "umap.png").read_bytes().startswith(b"\x89PNG")
