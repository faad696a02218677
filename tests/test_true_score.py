import numpy as np
import pytest

from asmaudit.inputs.bases import decode, encode, reverse_complement
from asmaudit.inputs.fasta import write_fasta
from asmaudit.training.true_score import label_score
from helpers import random_bases

GENOME = random_bases(np.random.default_rng(0), 200_000)


def truth_of(contigs, folder):
    write_fasta([("g", GENOME)], folder / "genome.fa")
    write_fasta(((f"c{number}", contig) for number, contig in enumerate(contigs)), folder / "a.fa")
    return label_score(folder / "a.fa", {"g": folder / "genome.fa"}, folder).iloc[0]


def share(*lengths):
    return np.mean([sum(max(length - scale + 1, 0) for length in lengths) / 2000 for scale in (1000, 10_000, 100_000)])


def turned(bases):
    return decode(reverse_complement(encode(bases)))


@pytest.mark.parametrize(
    ("contigs", "score", "misassemblies"),
    [
        ([GENOME], 100, 0),
        ([turned(GENOME[70_000:] + GENOME[:70_000])], 100, 0),
        ([GENOME[:150_000], GENOME[150_000:]], share(150_000, 50_000), 0),
        ([GENOME[:150_000]], share(150_000), 0),
        ([GENOME[:50_000] + turned(GENOME[50_000:60_000]) + GENOME[60_000:190_000]], share(50_000, 10_000, 130_000), 2),
        ([GENOME[:50_000] + GENOME[50_300:190_000]], share(50_000, 139_700), 1),
        ([turned(GENOME[:50_000] + "N" * 100 + GENOME[50_300:190_000])], share(190_000), 0),
    ],
    ids=["whole", "rotated", "cut", "part", "inversion", "deletion", "gap"],
)
def test_the_true_score_follows_its_formula(contigs, score, misassemblies, tmp_path):
    truth = truth_of(contigs, tmp_path)
    assert truth["score"] == pytest.approx(score, abs=0.1)
    assert truth["misassemblies"] == misassemblies
    assert (truth["accuracy"] > 99.99) == (misassemblies == 0)


def test_the_true_qv_is_that_of_the_planted_errors(tmp_path):
    codes, rng = encode(GENOME), np.random.default_rng(1)
    sites = rng.choice(len(codes), 200, replace=False)
    changed = np.where(np.isin(np.arange(len(codes)), sites), (codes + 1) % 4, codes).astype(np.uint8)
    assert truth_of([decode(changed)], tmp_path)["qv"] == pytest.approx(30, abs=0.2)
