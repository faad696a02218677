"""Compiling Numba kernels, cached in the user's cache folder and never beside the source."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

# The folders whose kernels call kernels in other files. Numba notices edits to a kernel's file, but not to those.
EVIDENCE_CODE = ("evidence",)
LINKED_CODE = (*EVIDENCE_CODE, "score/evaldna")


@cache
def kernel_digest(folders: tuple[str, ...] = EVIDENCE_CODE) -> str:
    sources = sorted(source for folder in folders for source in (Path(__file__).parent / folder).glob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@cache
def cache_folder() -> Path | None:
    """The writable folder for compiled kernels, or None when they must be compiled on each run."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for root in filter(None, [os.environ.get("NUMBA_CACHE_DIR"), os.path.join(user_cache, "asmaudit")]):
        folder = Path(root) / kernel_digest(LINKED_CODE)
        if _is_writable(folder):
            return folder
        # Numba reads a cache only where it may write, so a read-only image's kernels are copied for this process.
        with suppress(OSError):
            if any(folder.iterdir()):
                copy = Path(tempfile.mkdtemp(prefix="asmaudit-kernels-"))
                atexit.register(shutil.rmtree, copy, ignore_errors=True)
                for source in folder.glob("*/*"):
                    (copy / source.parent.name).mkdir(exist_ok=True)
                    shutil.copyfile(source, copy / source.parent.name / source.name)
                return copy
    return None


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile on first call, and run without the GIL."""
    folder = cache_folder()
    # Numba reads the setting while it decorates; restoring it leaves other libraries' kernels alone.
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(folder or "")
    try:
        compile_with = numba.njit(nogil=True, cache=folder is not None, error_model="numpy", **options)
        return cast(Function, compile_with(function))
    finally:
        config.CACHE_DIR = previous


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that may add floats in any order, and so several at a time."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})
