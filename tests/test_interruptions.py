import os
import signal
import subprocess
from functools import partial

import pytest

from helpers import asmaudit, run


def left_in(folder):
    return sorted(path.name for path in folder.rglob("*"))


def test_a_full_disk_leaves_nothing_that_looks_finished(small, full_run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    limited = ["sh", "-c", 'ulimit -f 20; exec "$@"', "sh", "asmaudit"]
    message = run(*limited, "contigs", small.fasta, small.bam, "--outdir", tmp_path, fails=True)
    assert "asmaudit: error: " in message
    assert left_in(tmp_path) == ["notes.txt"]


def test_a_killed_child_program_fails_the_run(small, tmp_path):
    (tmp_path / "minimap2").write_text("#!/bin/sh\n[ $1 = --version ] && echo 2.24 && exit\nkill -9 $$\n")
    (tmp_path / "minimap2").chmod(0o755)
    inputs = ["--assembly", small.fasta, "--reads", small.reads[0], "--outdir", tmp_path / "out"]
    message = asmaudit("run", *inputs, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}, fails=True)
    assert "minimap2 failed with status -9" in message
    assert left_in(tmp_path / "out") == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_cleans_up(small, tmp_path, stop):
    words = ["asmaudit", "run", "--assembly", small.fasta, "--reads", small.reads[0], "--outdir", tmp_path]
    # A test runner in the background ignores Ctrl-C, and its children would too.
    restore = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as child:
        assert "Mapping" in child.stderr.readline()
        child.send_signal(stop)
        assert "Traceback" not in child.stderr.read()
    assert child.returncode == 128 + stop
    assert left_in(tmp_path) == []


@pytest.mark.parametrize("command", [["bins"], ["run", "--bins"]])
def test_an_input_with_a_results_name_is_kept(small, tmp_path, command):
    (tmp_path / "bins.tsv").write_text("right\tone\n")
    message = asmaudit(*command, tmp_path / "bins.tsv", "--assembly", small.fasta, "--outdir", tmp_path, fails=True)
    assert "would be overwritten" in message
    assert (tmp_path / "bins.tsv").read_text() == "right\tone\n"
