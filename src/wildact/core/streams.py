"""Looking a few items ahead and behind in a stream, without holding the rest."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def windows(items: Iterable[T], before: int, after: int) -> Iterator[tuple[list[T], int]]:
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
