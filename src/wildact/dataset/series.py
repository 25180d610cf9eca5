"""The frames of a folder of pictures, in their true order."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median

from wildact.core.errors import ClipRejected
from wildact.dataset.media import as_text, entries, is_still

_NUMBER = re.compile(r"((?:(?<![^_ ])-)?\d+)")
_NOT_FRAMES = re.compile(r"flow|depth|disp|mask|seg|label|thumb")
# A number after one of these tells series apart, and does not count time.
_SERIES_WORD = re.compile(
    r"(?<![a-z])(c|ch|cam|camera|channel|view|z|take|trial|clip|vid|video)_?$"
)
# Beside a series this many times as long, pictures are covers or previews.
_LITTER_RATIO = 5

type Numbered = dict[str, list[str]]


def frame_files(path: str) -> list[str]:
    """A single picture is its own series. Raises `ClipRejected` if the order cannot be told."""
    if not Path(path).is_dir():
        return [path]
    series: dict[tuple[str, ...], Numbered] = defaultdict(dict)
    for entry in sorted(entries(path), key=lambda entry: entry.name):
        if is_still(entry.name):
            parts = _NUMBER.split(entry.name.rpartition(".")[0].lower())
            series[tuple(parts[::2])][entry.path] = parts[1::2]
    if not series:
        return []
    words = _main_series(series)
    files = series[words]
    places = dict(zip(files, _places(words, files), strict=True))
    ordered = sorted(files, key=places.__getitem__)
    for first, second in pairwise(ordered):
        if places[first] == places[second]:
            raise _unclear("has two pictures of one frame", first, second)
    return ordered


def _main_series(series: dict[tuple[str, ...], Numbered]) -> tuple[str, ...]:
    pictures = [words for words in series if not _NOT_FRAMES.search(" ".join(words))] or [*series]
    main, *others = sorted(pictures, key=lambda words: -len(series[words]))
    # A lone picture without a number is a cover, however short the series.
    rivals = [words for words in others if len(words) > 1 or len(main) == 1]
    if rivals and _LITTER_RATIO * len(series[rivals[0]]) > len(series[main]):
        examples = (next(iter(series[words])) for words in (main, rivals[0]))
        raise _unclear("holds more than one series of pictures", *examples)
    return main


def _places(words: Sequence[str], files: Numbered) -> list[tuple[Decimal, ...]]:
    """What to sort each file by."""
    first, *_, last = [*files] * 2
    fields: list[tuple[str, Sequence[str]]] = []
    for word, texts in zip(words, zip(*files.values(), strict=True), strict=False):
        # In 0.5 and 0.25 the point is a decimal one; in 1.9 and 1.10 it is not.
        if word == "." and fields and not any(re.search(r"\d0$", text) for text in texts):
            before, wholes = fields[-1]
            if "." not in wholes[0]:
                fields[-1] = before, [f"{a}.{b}" for a, b in zip(wholes, texts, strict=True)]
                continue
        fields.append((word, texts))
    varying = [number for number, (_, texts) in enumerate(fields) if len(set(texts)) > 1]
    counters = [number for number in varying if len(set(fields[number][1])) == len(files)]
    if len(varying) > 1 and counters and _counts_evenly(fields[counters[-1]][1]):
        varying = counters[-1:]
    elif len(varying) > 1 and any(_SERIES_WORD.search(fields[number][0]) for number in varying):
        raise _unclear("holds more than one series of pictures", first, last)
    elif len(varying) > 1 and any(_is_year(texts) for _, texts in fields[varying[0] + 1 :]):
        raise _unclear("has dates that do not start with the year", first, last)
    if varying and _wraps_round(fields[varying[0]][1]):
        raise _unclear("has numbers that start again from zero", first, last)
    return [tuple(Decimal(fields[n][1][row]) for n in varying) for row in range(len(files))]


def _counts_evenly(texts: Sequence[str]) -> bool:
    """As a frame counter does, unlike the milliseconds of a time."""
    numbers = list(map(Decimal, texts))
    return max(numbers) - min(numbers) < 2 * len(numbers)


def _is_year(texts: Sequence[str]) -> bool:
    return all(re.fullmatch(r"20\d\d", text) for text in texts)


def _wraps_round(texts: Sequence[str]) -> bool:
    """As a camera's counter does after 9999, and the time of day at midnight."""
    widths = {len(text.partition(".")[0]) for text in texts}
    numbers = sorted(set(map(Decimal, texts)))
    steps = [after - before for before, after in pairwise(numbers)]
    leap = max(steps) > max(100 * median(steps), Decimal("0.2") * 10 ** max(widths))
    return len(widths) == 1 and leap and numbers[0] < numbers[-1] / 10


def _unclear(cause: str, *examples: str) -> ClipRejected:
    names = " and ".join(as_text(Path(file).name) for file in examples)
    return ClipRejected(
        f"{cause}, such as {names}, so the order of its frames is unclear: keep one series, "
        "numbered in order, in each folder"
    )
