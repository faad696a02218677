"""Work on threads, with results in order and only a few of them in memory."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor


def ordered_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result]:
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items, buffersize=2 * threads)


def batched_by_size[Item](items: Iterable[Item], size_of: Callable[[Item], int], enough: int) -> Generator[list[Item]]:
    """Runs of items whose sizes add up to `enough`, so that threads get even shares. The last may have less."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= enough:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
