"""What every entry point shares: logging, thread caps, and errors as messages."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable

import typer

from asmaudit.errors import AuditError


def new_app(description: str | None = None) -> typer.Typer:
    # Help in plain text: loading Rich would take as long as all the rest.
    return typer.Typer(help=description, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def hide_scikit_learn() -> None:
    """For a process that only predicts. LightGBM would spend a second importing it, for wrappers that we don't use."""
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]


def run_app(app: typer.Typer) -> None:
    # Left alone, maths libraries start a thread for every core of a cluster node, whatever --threads says.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # The libraries make a million lasting objects as they load. Collecting among them costs a second, also at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # Schedulers stop jobs with SIGTERM. As an exception, it lets scratch folders be removed.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logger = logging.getLogger("asmaudit")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        app()
    except (AuditError, OSError) as error:
        sys.exit(f"asmaudit: error: {error}")


def run_step(step: Callable[..., None]) -> None:
    """Run one function as a script."""
    app = new_app()
    app.command()(step)
    run_app(app)
