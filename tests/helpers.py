import os
import subprocess
import sys
from pathlib import Path

from asmaudit.inputs.bases import decode

ROOT = Path(__file__).parent.parent
# The environment's programs are found whether or not it was activated.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# Test files run side by side, and PyTorch's idle threads would otherwise spin on the other one's core.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"


def run(*words, fails=False, env=None, cwd=None):
    """Run a program and return all that it printed."""
    done = subprocess.run(
        list(map(str, words)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | (env or {}),
        cwd=cwd,
    )
    assert bool(done.returncode) == fails, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def asmaudit(*words, **options):
    return run("asmaudit", *words, **options)


def random_bases(rng, length):
    return decode(rng.integers(0, 4, length).astype("uint8"))
