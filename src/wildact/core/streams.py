"""Streams: looking a few items ahead and behind, and reading one twice."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice


def windows[T](items: Iterable[T], before: int, after: int) -> Iterator[tuple[list[T], int]]:
    """Each item among its neighbours, and its place in them. There are fewer at the two ends."""
    past: deque[T] = deque(maxlen=before)
    ahead: deque[T] = deque()
    for item in items:
        ahead.append(item)
        if len(ahead) > after:
            yield [*past, *ahead], len(past)
            past.append(ahead.popleft())
    while ahead:
        yield [*past, *ahead], len(past)
        past.append(ahead.popleft())


class Replay[T]:
    """Keeps the items of a costly stream for its next reader, unless they are too many bytes."""

    def __init__(self, size: Callable[[T], int], most: int) -> None:
        self._size, self._most = size, most
        self._items: list[T] = []
        self._complete = False

    def play(self, fresh: Iterator[T]) -> Iterator[T]:
        """The same items as `fresh`, which is read only if those that were kept run out."""
        items, complete = self._items, self._complete
        yield from items
        if not complete:
            yield from islice(self.record(fresh), len(items), None)

    def record(self, fresh: Iterator[T]) -> Iterator[T]:
        items: list[T] = []
        total, ended = 0, False
        try:
            for item in fresh:
                total += self._size(item)
                if total <= self._most:
                    items.append(item)
                else:
                    items.clear()
                yield item
            ended = True
        finally:
            if total <= self._most and len(items) >= len(self._items):
                self._items, self._complete = items, ended or self._complete
