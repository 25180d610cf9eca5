from itertools import islice

import pytest

from wildact.core.streams import Replay, windows


@pytest.mark.parametrize("count", [0, 1, 3, 9])
@pytest.mark.parametrize(("before", "after"), [(0, 0), (2, 3), (4, 0)])
def test_windows_equal_slices(count, before, after):
    items = list(range(count))
    expected = [(items[max(n - before, 0) : n + after + 1], min(n, before)) for n in items]
    assert list(windows(iter(items), before, after)) == expected


@pytest.mark.parametrize(("most", "reads"), [(9, 4 + 9), (5, 4 + 9 + 9)])
def test_a_replay_gives_the_same_items_and_spares_what_it_can(most, reads):
    read = []
    replay = Replay(lambda _: 1, most)

    def play(count=None):
        return list(islice(replay.play(read.append(n) or n for n in range(9)), count))

    assert [play(4), play(3), play(), play()] == [list(range(n)) for n in (4, 3, 9, 9)]
    assert len(read) == reads
