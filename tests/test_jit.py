from wildact.core.jit import compiled


def test_a_function_compiles_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert compiled()(lambda x: x + 1)(1) == 2
