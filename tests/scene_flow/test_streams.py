import pytest

from wildact.core.streams import windows


@pytest.mark.parametrize("count", [0, 1, 3, 9])
@pytest.mark.parametrize(("before", "after"), [(0, 0), (2, 3), (4, 0)])
def test_windows_equal_slices(count, before, after):
    items = list(range(count))
    expected = [(items[max(n - before, 0) : n + after + 1], min(n, before)) for n in items]
    assert list(windows(iter(items), before, after)) == expected
