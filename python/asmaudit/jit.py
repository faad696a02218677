"""Compiling Numba kernels, cached in the user's cache folder and never beside the source."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba


@cache
def kernel_digest() -> str:
    """Changes with the evidence code. Numba notices edits to a kernel's file, but not to what it calls."""
    sources = sorted((Path(__file__).parent / "evidence").glob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


@cache
def cache_folder() -> Path | None:
    """The writable folder for compiled kernels, or None when they must be compiled on each run."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for root in filter(None, [os.environ.get("NUMBA_CACHE_DIR"), os.path.join(user_cache, "asmaudit")]):
        folder = Path(root) / kernel_digest()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, and run without the GIL."""
    folder = cache_folder()
    # Numba reads the setting while it decorates; restoring it leaves other libraries' kernels alone.
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(folder or "")
    try:
        return cast(Function, numba.njit(nogil=True, cache=folder is not None, error_model="numpy")(function))
    finally:
        config.CACHE_DIR = previous
