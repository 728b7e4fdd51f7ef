"""Work of the host that goes on while the GPU computes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# A few of a GPU's batches, so that it never waits for a file.
CLIPS_AHEAD = 256


def map_beside(function: Callable[[Item], Outcome], items: Iterable[Item], threads: int) -> Iterator[Outcome]:
    """`map`, in other threads that run a bounded way ahead. With no threads it is `map` itself."""
    if not threads:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Outcome]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > CLIPS_AHEAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
