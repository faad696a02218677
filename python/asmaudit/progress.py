"""Progress of long work: a bar on a terminal, and log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import track

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 30


def progress[Item](items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        yield from track(items, description, total, console=Console(stderr=True))
        return
    log.info("%s", description)
    last_line = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log.info("%s: %d%%", description, 100 * done // total)
            last_line = time.monotonic()
